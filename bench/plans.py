"""Rules over large tables beside DuckDB. Each timed goal has a constant of its own, and every answer is compared.

Usage: plans.py [ROWS]. Needs PyPI's `duckdb`. Linux only.
"""

import statistics
import sys
import tempfile
import time
from decimal import Decimal
from pathlib import Path

import duckdb
from tables import peak_private_mb, write_sales

from client import Server, hornbox, print_table

ROUNDS = 5
RULES = """
flagged_amount(Amount, Least) :- flagged(Id), sale{id: Id, amount: Amount}, Amount > Least.
:- table reach/2.
reach(From, To) :- edge(From, To).
reach(From, To) :- edge(From, Via), reach(Via, To).
"""
# `#` stands for the constant.
CASES = {
    "A filtered sum": (
        "aggregate_all(sum(_A), (sale{amount: _A, customer: _C}, _C > #, _A < 500), X)",
        "SELECT sum(amount) FROM sale WHERE customer > # AND amount < 500",
    ),
    "A sum of products": (
        "aggregate_all(sum(_A * _C), (sale{amount: _A, customer: _C}, _C > #), X)",
        "SELECT sum(amount * customer) FROM sale WHERE customer > #",
    ),
    "A sum by group": (
        "aggregate_all(max(_S), aggregate(sum(_A), _I^_C^(sale(_I, _C, _R, _A), _I > #), _S), X)",
        "SELECT max(s) FROM (SELECT sum(amount) s FROM sale WHERE id > # GROUP BY region)",
    ),
    "A join through a rule": (
        "aggregate_all(sum(_A), flagged_amount(_A, #), X)",
        "SELECT sum(amount) FROM flagged JOIN sale USING (id) WHERE amount > #",
    ),
    "A negation": (
        "aggregate_all(count, (sale{id: _I}, _I > #, \\+ flagged(_I)), X)",
        "SELECT count(*) FROM sale ANTI JOIN flagged USING (id) WHERE id > #",
    ),
    "Reachability from one node": (
        "aggregate_all(count, reach(#, _), X)",
        """WITH RECURSIVE reach(node) AS (SELECT target FROM edge WHERE source = #
           UNION SELECT target FROM reach JOIN edge ON source = node) SELECT count(*) FROM reach""",
    ),
}


def write_tables(folder: Path, rows: int) -> None:
    """The join's keys are scattered over the table, and so are the edges' targets."""
    write_sales(folder, rows)
    selections = {
        "flagged": f"SELECT hash(i + 3) % {rows} AS id FROM range({rows // 50}) t(i)",
        "edge": f"SELECT i // 10 AS source, hash(i) % {rows // 10} AS target FROM range({rows}) t(i)",
    }
    for name, selection in selections.items():
        duckdb.sql(f"COPY ({selection}) TO '{folder / name}.csv'")


def compared(server: Server, database: duckdb.DuckDBPyConnection, goal: str, query: str) -> list[str]:
    def both(constant: int) -> tuple[float, float]:
        began = time.perf_counter()
        reply = server.prove(goal.replace("#", str(constant)), timeout_ms=600_000)
        between = time.perf_counter()
        expected = database.execute(query.replace("#", str(constant))).fetchall()[0][0]
        ended = time.perf_counter()
        assert Decimal(reply["answers"][0]["X"]) == expected, (reply, expected)
        return 1000 * (between - began), 1000 * (ended - between)

    # Watching takes part of a core, so it ends before the timed rounds.
    with peak_private_mb(server) as samples:
        first, _ = both(0)
    ours, theirs = map(statistics.median, zip(*(both(1 + turn) for turn in range(ROUNDS)), strict=True))
    return [
        f"{ours:,.0f} ms",
        f"{theirs:,.0f} ms",
        f"{ours / theirs:.1f}",
        f"{first:,.0f} ms",
        f"{max(samples):.0f} MB",
    ]


def main() -> None:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_tables(folder, rows)
        database = duckdb.connect(folder / "duck.db")
        database.execute("SET enable_progress_bar = false")
        with hornbox(folder, "--max-timeout-ms", "600000", env={"HORNBOX_CACHE_DIR": str(folder / "cache")}) as server:
            for table in ["sale", "flagged", "edge"]:
                server.call("load", path=f"{table}.csv")
                types = ", types = {'amount': 'DECIMAL(8, 2)'}" if table == "sale" else ""
                database.execute(f"CREATE TABLE {table} AS FROM read_csv('{folder / table}.csv'{types}); CHECKPOINT")
            server.call("remember", clauses=RULES)
            results = [[case, *compared(server, database, *texts)] for case, texts in CASES.items()]
        print_table([f"{rows:,} rows", "Hornbox", "DuckDB", "Ratio", "Hornbox, first call", "Peak"], results)


if __name__ == "__main__":
    main()
