"""Memories of 10,000 to 1,000,000 facts, beside native `swipl` consulting the same file.

Usage: memories.py [SIZE...]
"""

import itertools
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from client import Server, hornbox, median_ms, print_table, resident_mb, seconds

CALLS = 200


def reopen(project: Path, env: dict[str, str]) -> float:
    began = time.perf_counter()
    with hornbox(project, env=env) as server:
        server.prove("edge(n5, X, _)")
        return time.perf_counter() - began


def single_calls(server: Server, size: int) -> dict[str, float]:
    choices, fresh = random.Random(1), itertools.count()

    def by_first() -> None:
        server.prove(f"edge(n{choices.randrange(size)}, X, _)")

    def by_second() -> None:
        server.prove(f"edge(X, n{choices.randrange(size)}, _)")

    def write() -> None:
        server.call("remember", clauses=f"edge(m{next(fresh)}, k{next(fresh)}, 0).")

    def alternate() -> None:
        write()
        by_first()

    costs = {
        "query by the first argument": median_ms(by_first, CALLS),
        "query by the second argument": median_ms(by_second, CALLS),
        "`remember`": median_ms(write, CALLS),
        "`remember`, then a query": median_ms(alternate, CALLS),
    }
    assert server.prove("edge(X, _, _)")["more"]
    return costs | {"the same, with a cursor open": median_ms(alternate, CALLS)}


def measure(size: int, folder: Path) -> dict[str, str]:
    project, cache = folder / "project", folder / "cache"
    project.mkdir()
    env = {"HORNBOX_CACHE_DIR": str(cache)}
    facts = project / "edges.pl"
    facts.write_text("".join(f"edge(n{n}, n{(n * 7 + 1) % size}, {n % 100}).\n" for n in range(size)))
    consult = seconds(lambda: subprocess.run(["swipl", "-g", "halt", str(facts)], check=True))

    with hornbox(project, env=env) as server:
        server.prove("true")
        load = seconds(lambda: server.call("load", path="edges.pl"))
        costs = single_calls(server, size)
        with hornbox(project, env=env) as other:
            for number in range(100):
                other.call("remember", clauses=f"edge(other{number}, n0, 0).")
        caught_up = seconds(lambda: server.prove("edge(other99, _, _)"))
        before = server.call("forget", pattern="edge(n7, _, _)")["revision"] - 1
        past = [seconds(lambda: server.prove("edge(n7, _, _)", at=str(before))) for _ in range(2)]
        peak = resident_mb(server.process.pid, "VmHWM")
    cached = reopen(project, env)
    for image in cache.glob("*project*"):
        image.unlink()
    uncached = reopen(project, env)
    shutil.rmtree(project)
    return {
        "native consult": f"{consult:.2f} s",
        "`load`, durable": f"{load:.2f} s",
        "spawn and first query": f"{cached:.2f} s",
        "the same, with no cached image": f"{uncached:.2f} s",
        **{name: f"{cost:.2f} ms" for name, cost in costs.items()},
        "a query after 100 writes by another process": f"{1000 * caught_up:.1f} ms",
        "`at`, across one forgotten fact": f"{1000 * past[0]:.1f} ms",
        "the same again": f"{1000 * past[1]:.1f} ms",
        "peak resident": f"{peak:.0f} MB",
    }


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or [10_000, 100_000, 1_000_000]
    with tempfile.TemporaryDirectory() as folder:
        results = [measure(size, Path(folder)) for size in sizes]
    print_table(
        ["Facts", *(f"{size:,}" for size in sizes)],
        [[name, *(result[name] for result in results)] for name in results[0]],
    )


if __name__ == "__main__":
    main()
