"""What must not slow down as a memory grows: a query among many predicates, `check`, and a fact that is toggled.

Usage: growth.py [TOGGLES]
"""

import sys
import tempfile
from pathlib import Path

from client import hornbox, median_ms, print_table, seconds

CALLS = 200
LONG_GOAL = "p0(_), forall(between(1, 100000, _X), _X > 0)"


def chain(predicates: int) -> list[str]:
    rules = "".join(f"p{n}(X) :- p{n - 1}(X).\n" for n in range(1, predicates))
    with tempfile.TemporaryDirectory() as project, hornbox(project) as server:
        Path(project, "chain.pl").write_text("p0(a).\n" + rules)
        load = seconds(lambda: server.call("load", path="chain.pl"))
        short = median_ms(lambda: server.prove("p5(X)"), CALLS)
        long = median_ms(lambda: server.prove(LONG_GOAL), CALLS // 10)
        check = seconds(lambda: server.call("check"))
    return [f"{predicates:,}", f"{load:.2f} s", f"{short:.2f} ms", f"{long:.1f} ms", f"{check:.2f} s"]


def toggles(count: int) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as project, hornbox(project) as server:

        def toggle() -> None:
            server.call("remember", clauses="light(on).")
            server.call("forget", pattern="light(on)")

        server.call("remember", clauses="light(dim).")
        return [[f"{count * fifth // 5:,}", f"{median_ms(toggle, count // 5):.2f} ms"] for fifth in range(1, 6)]


def main() -> None:
    sizes = [10, 1000, 10_000, 20_000]
    print_table(["Predicates", "`load`", "A short query", "A long query", "`check`"], [chain(size) for size in sizes])
    print_table(["Toggles so far", "`remember` and `forget`"], toggles(int(sys.argv[1]) if sys.argv[1:] else 50_000))


if __name__ == "__main__":
    main()
