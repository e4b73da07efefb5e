"""A decision table beside zen-engine, and the load of a large one. The totals of the two must agree.

Usage: decision_tables.py. Needs PyPI's `zen-engine`.
"""

import importlib
import json
import random
import tempfile
from pathlib import Path

from client import hornbox, print_table, seconds

CASES = 100_000
BANDS = 10
Case = tuple[str, int, int]


def rules(count: int) -> list[list[str]]:
    """Each region has a row for each band of ages and of amounts, so exactly one row applies."""
    return [
        [
            f'"r{region}"',
            f"[{10 * age}..{10 * age + 10})",
            f"[{500 * amount}..{500 * amount + 500})",
            str(region + age * amount),
        ]
        for region in range(count // BANDS**2)
        for age in range(BANDS)
        for amount in range(BANDS)
    ]


def write(path: Path, header: str, rows: list[list[str]]) -> None:
    path.write_text("\n".join([header, *(",".join(row).replace('"', "") for row in rows)]))


def in_zen(table: list[list[str]], cases: list[Case]) -> tuple[int, float]:
    names = ["region", "age", "amount", "fee"]
    columns = [{"id": name, "name": name, "field": name} for name in names]
    rows = [{"_id": str(place), **dict(zip(names, row, strict=True))} for place, row in enumerate(table)]
    content = {"hitPolicy": "first", "inputs": columns[:3], "outputs": columns[3:], "rules": rows}
    nodes = [
        {"id": "in", "name": "in", "type": "inputNode"},
        {"id": "table", "name": "table", "type": "decisionTableNode", "content": content},
        {"id": "out", "name": "out", "type": "outputNode"},
    ]
    edges = [{"id": "a", "sourceId": "in", "targetId": "table"}, {"id": "b", "sourceId": "table", "targetId": "out"}]
    decision = importlib.import_module("zen").ZenEngine().create_decision(json.dumps({"nodes": nodes, "edges": edges}))
    fees: list[int] = []
    asked = [dict(zip(names, case, strict=False)) for case in cases]
    taken = seconds(lambda: fees.extend(decision.evaluate(case)["result"]["fee"] for case in asked))
    return sum(fees), taken


def main() -> None:
    choices, table = random.Random(1), rules(1000)
    cases = [(f"r{choices.randrange(10)}", choices.randrange(100), choices.randrange(5000)) for _ in range(CASES)]
    total, theirs = in_zen(table, cases)
    with tempfile.TemporaryDirectory() as place, hornbox(place) as server:
        write(Path(place) / "fee.csv", "region,age,amount,fee", table)
        write(Path(place) / "large.csv", "region,age,amount,fee", rules(10_000))
        write(Path(place) / "cases.csv", "region,age,amount", [list(map(str, case)) for case in cases])
        server.call("load", path="cases.csv")
        server.call("load", path="fee.csv", decides="fee")
        goal = f"aggregate_all(sum(F), (cases(R, A, M), fee(R, A, M, F)), {total})"
        ours = seconds(lambda: server.prove(goal, timeout_ms=50_000))
        loading = seconds(lambda: server.call("load", path="large.csv", decides="fee"))
    print_table(
        ["", "Hornbox", "zen-engine", "Ratio"],
        [
            [f"{CASES:,} cases against 1,000 rows", f"{ours:.1f} s", f"{theirs:.1f} s", f"{ours / theirs:.2f}"],
            ["Loading 10,000 rows, with the search for overlaps", f"{loading:.1f} s", "", ""],
        ],
    )


if __name__ == "__main__":
    main()
