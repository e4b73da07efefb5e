"""The cost of a start and of one call, beside native `swipl` and `prolog-reasoner`, both on the PATH."""

import subprocess
import tempfile
import time

from client import Server, hornbox, median_ms, print_table, resident_mb, seconds

FAMILY = """parent(tom, bob). parent(tom, liz). parent(bob, ann). parent(bob, pat). parent(pat, jim).
ancestor(X, Y) :- parent(X, Y).
ancestor(X, Y) :- parent(X, Z), ancestor(Z, Y).
"""


def spawn_to_answer(project: str) -> float:
    began = time.perf_counter()
    with hornbox(project) as server:
        server.prove("true")
        return time.perf_counter() - began


def first_start(project: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as cache:
        began = time.perf_counter()
        with hornbox(project, env={"HORNBOX_CACHE_DIR": cache}) as server:
            server.request("tools/list", {})
            listed = time.perf_counter() - began
            return listed, listed + seconds(lambda: server.prove("true"))


def main() -> None:
    with tempfile.TemporaryDirectory() as project:
        listed, compiled = first_start(project)
        spawn_to_answer(project)
        start = 1000 * sorted(spawn_to_answer(project) for _ in range(21))[10]
        native = median_ms(lambda: subprocess.run(["swipl", "-g", "halt"], check=True), 21)
        with hornbox(project) as server, Server(["prolog-reasoner"]) as other:

            def theirs(goal: str, program: str) -> None:
                assert other.call("execute_prolog", prolog_code=program, query=goal)["success"]

            def both(name: str, goal: str, program: str) -> list[str]:
                given = {"program": program} if program else {}
                own = median_ms(lambda: server.prove(goal, **given), 1000)
                their = median_ms(lambda: theirs(goal, program or "a."), 50)
                return [name, f"{own:.2f} ms", f"prolog-reasoner: {their:.1f} ms", f"1/{their / own:.0f}"]

            calls = [
                both("a trivial query", "X = 1", ""),
                both("a program of one clause, and its goal", "a(X)", "a(1)."),
                both("a program of seven clauses, and its goal", "ancestor(tom, X)", FAMILY),
            ]
            idle = resident_mb(server.process.pid)
    print_table(
        ["Measure", "Hornbox", "Compared with", "Ratio"],
        [
            ["spawn to first answer", f"{start:.1f} ms", f"`swipl -g halt`: {native:.1f} ms", f"{start / native:.1f}"],
            *calls,
            ["resident when idle", f"{idle:.0f} MB", "", ""],
            ["very first start, to `tools/list`", f"{1000 * listed:.0f} ms", "", ""],
            ["very first start, to an answer", f"{compiled:.1f} s", "", ""],
        ],
    )


if __name__ == "__main__":
    main()
