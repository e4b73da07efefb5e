"""Recursive programs beside Nemo. Each side is timed from CSV files to the number of answers, and those must agree.

Usage: datalog.py. Needs PyPI's `nemo-python`.
"""

import importlib
import random
import re
import tempfile
import time
from pathlib import Path

from client import hornbox, print_table, seconds

Tables = dict[str, list[tuple[int, ...]]]

POINTS_TO = """
goal(P, O) :- address(P, O).
goal(P, O) :- assign(P, Q), goal(Q, O).
goal(P, O) :- fetch(P, Q), goal(Q, R), goal(R, O).
goal(R, O) :- store(P, Q), goal(P, R), goal(Q, O).
"""
SAME_GENERATION = """
goal(A, B) :- parent(A, P), parent(B, P).
goal(A, B) :- parent(A, P), goal(P, Q), parent(B, Q).
"""
# Which classes fall under which, where classes have intersections and roles, and roles have parents and chains.
ONTOLOGY = """
goal(C, C) :- class(C).
goal(C, E) :- goal(C, D), under(D, E).
goal(C, F) :- goal(C, D), both(D, E, F), goal(C, E).
goal(C, F) :- link(C, R, D), goal(D, E), whatever_has(R, E, F).
link(C, R, E) :- goal(C, D), has_some(D, R, E).
link(C, S, D) :- link(C, R, D), role_under(R, S).
link(C, T, E) :- link(C, R, D), chain(R, S, T), link(D, S, E).
"""


def pointers(choices: random.Random) -> Tables:
    """Most statements stay within a function of 50 variables."""

    def statements(count: int) -> list[tuple[int, ...]]:
        firsts = [choices.randrange(100_000) for _ in range(count)]
        return [(a, a // 50 * 50 + choices.randrange(50) if choices.random() < 0.995 else a // 2) for a in firsts]

    counts = {"address": 30_000, "assign": 60_000, "fetch": 15_000, "store": 15_000}
    return {name: statements(count) for name, count in counts.items()}


def family(choices: random.Random) -> Tables:
    return {"parent": [(child, choices.randrange(child)) for child in range(1, 8000)]}


def classes(choices: random.Random) -> Tables:
    count, roles = 60_000, 40

    def above(number: int) -> int:
        return choices.randrange(number // 4, number // 2 + 1)

    def sample(size: int) -> list[int]:
        return [choices.randrange(50, count) for _ in range(size)]

    return {
        "class": [(c,) for c in range(count)],
        "under": [(c, above(c)) for c in [*range(1, count), *sample(count // 10)]],
        "both": [(above(c), above(above(c)), c) for c in sample(count // 4)],
        "has_some": [(c, choices.randrange(roles), choices.randrange(c)) for c in sample(count // 4)],
        "whatever_has": [(choices.randrange(roles), c, above(c)) for c in sample(count // 10)],
        "role_under": [(role, role // 2) for role in range(1, roles)],
        "chain": [(role, role, role) for role in range(20, roles, 4)],
    }


def in_nemo(folder: Path, tables: Tables, rules: str) -> int:
    nemo = importlib.import_module("nmo_python")
    imports = "".join(
        f'@import {name} :- csv{{resource="{folder / name}.csv", ignore_headers=true}}.\n' for name in tables
    )
    counting = "size(#count(?A, ?B)) :- goal(?A, ?B).\n@output size."
    engine = nemo.NemoEngine(nemo.load_string(imports + re.sub(r"\b([A-Z])\b", r"?\1", rules) + counting))
    engine.reason()
    return int(next(iter(engine.result("size")))[0])


def compared(tables: Tables, rules: str) -> list[str]:
    with tempfile.TemporaryDirectory() as place, hornbox(place) as server:
        folder = Path(place)
        for name, rows in tables.items():
            lines = [",".join("abc"[: len(rows[0])]), *(",".join(map(str, row)) for row in rows)]
            (folder / f"{name}.csv").write_text("\n".join(lines))
        server.prove("true")
        tabled = ":- table goal/2, link/3." if "link" in rules else ":- table goal/2."
        loading = seconds(lambda: [server.call("load", path=f"{name}.csv") for name in tables])
        began = time.perf_counter()
        reply = server.prove("aggregate_all(count, goal(_, _), X)", program=tabled + rules, timeout_ms=50_000)
        between = time.perf_counter()
        count = in_nemo(folder, tables, rules)
        ours, theirs = between - began + loading, time.perf_counter() - between
        assert reply["answers"] == [{"X": str(count)}], (reply, count)
        size = sum(map(len, tables.values()))
        return [
            f"{size:,}",
            f"{count:,}",
            f"{ours:.1f} s",
            f"{loading:.1f} s",
            f"{theirs:.1f} s",
            f"{ours / theirs:.2f}",
        ]


def main() -> None:
    cases = [
        ("Points-to", pointers, POINTS_TO),
        ("Same generation", family, SAME_GENERATION),
        ("Ontology", classes, ONTOLOGY),
    ]
    results = [[name, *compared(make(random.Random(1)), rules)] for name, make, rules in cases]
    print_table(["Program", "Rows", "Answers", "Hornbox", "Of that, loading", "Nemo", "Ratio"], results)


if __name__ == "__main__":
    main()
