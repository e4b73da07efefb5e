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

            trivial = median_ms(lambda: server.prove("X = 1"), 1000)
            their_trivial = median_ms(lambda: theirs("X = 1", "a."), 50)
            small = median_ms(lambda: server.prove("ancestor(tom, X)", program=FAMILY), 1000)
            their_small = median_ms(lambda: theirs("ancestor(tom, X)", FAMILY), 50)
            idle = resident_mb(server.process.pid)
    print_table(
        ["Measure", "Hornbox", "Compared with", "Ratio"],
        [
            ["spawn to first answer", f"{start:.1f} ms", f"`swipl -g halt`: {native:.1f} ms", f"{start / native:.1f}"],
            [
                "a trivial query",
                f"{trivial:.2f} ms",
                f"prolog-reasoner: {their_trivial:.1f} ms",
                f"1/{their_trivial / trivial:.0f}",
            ],
            [
                "a small program and its goal",
                f"{small:.2f} ms",
                f"prolog-reasoner: {their_small:.1f} ms",
                f"1/{their_small / small:.0f}",
            ],
            ["resident when idle", f"{idle:.0f} MB", "", ""],
            ["very first start, to `tools/list`", f"{1000 * listed:.0f} ms", "", ""],
            ["very first start, to an answer", f"{compiled:.1f} s", "", ""],
        ],
    )


if __name__ == "__main__":
    main()
