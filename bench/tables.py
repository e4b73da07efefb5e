"""A large table beside DuckDB: loading, lookups, a filtered sum, a join, a reload, and reachability.

Usage: tables.py [ROWS]. Needs PyPI's `duckdb`. Reachability runs a native `swipl` too. Linux only.
"""

import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb

from client import Server, hornbox, median_ms, print_table, resident_mb, seconds

JOINED = 200_000
NATIVE_ROWS = 10_000_000
TABLED = ":- table reach/1 as shared. reach(Y) :- edge(0, Y). reach(Z) :- reach(Y), edge(Y, Z)."


def write_tables(folder: Path, rows: int) -> None:
    """The join's keys are scattered over the table, and so are the edges' targets."""
    selections = {
        "sale": f"""SELECT i AS id, hash(i) % {rows // 10} AS customer, 'r' || hash(i + 1) % 1000 AS region,
                           (hash(i + 2) % 100000 / 100)::DECIMAL(8, 2) AS amount FROM range({rows}) t(i)""",
        "flagged": f"SELECT hash(i + 3) % {rows} AS id FROM range({JOINED}) t(i)",
        "edge": f"SELECT i // 10 AS source, hash(i) % {rows // 10} AS target FROM range({rows}) t(i)",
    }
    for name, selection in selections.items():
        duckdb.sql(f"COPY ({selection}) TO '{folder / name}.csv'")


@contextmanager
def peak_private_mb(server: Server) -> Iterator[list[float]]:
    samples = [0.0]
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.005):
            samples.append(sum(resident_mb(server.process.pid, field) for field in ["RssAnon", "RssShmem"]))

    watcher = threading.Thread(target=watch)
    watcher.start()
    yield samples
    done.set()
    watcher.join()


def value(server: Server, goal: str) -> float:
    return float(server.prove(goal, timeout_ms=600_000)["answers"][0]["X"])


def compared(name: str, ours: Callable[[], float], theirs: Callable[[], float], times: int) -> list[str]:
    results: list[float] = []
    first = 1000 * seconds(lambda: results.append(ours()))
    assert abs(results[0] - theirs()) <= 1e-9 * abs(results[0]), name
    usual, other = median_ms(ours, times), median_ms(theirs, times)
    return [name, f"{usual:,.1f} ms", f"{other:,.1f} ms", f"{usual / other:.2f}", f"{first:,.0f} ms"]


def store_bytes(folder: Path) -> int:
    with closing(sqlite3.connect(folder / ".hornbox/store.db")) as store:
        store.execute("PRAGMA wal_checkpoint")
    return (folder / ".hornbox/store.db").stat().st_size


def native_reach_seconds(folder: Path) -> tuple[float, float]:
    goal = (
        "get_time(A), forall(csv_read_file_row('edge.csv', row(X, Y), []), assertz(edge(X, Y))), get_time(B),"
        "aggregate_all(count, reach(_), _), get_time(C), Load is B - A, Reach is C - B, format('~w ~w', [Load, Reach])"
    )
    (folder / "reach.pl").write_text(f":- dynamic edge/2.\n{TABLED}")
    command = ["swipl", "--table-space=8g", "-g", goal, "-t", "halt", "reach.pl"]
    load, reach = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout.split()
    return float(load), float(reach)


def measure(folder: Path, rows: int, server: Server) -> None:
    database = duckdb.connect(folder / "duck.db")
    database.execute("SET enable_progress_bar = false")

    def sql(text: str) -> float:
        return float(database.execute(text).fetchall()[0][0])

    def load_ours() -> None:
        server.call("load", path="sale.csv")
        value(server, f"sale{{id: {rows // 2}, amount: X}}")

    def load_theirs() -> None:
        database.execute(f"CREATE TABLE sale AS FROM '{folder}/sale.csv'; CHECKPOINT")
        sql(f"SELECT amount FROM sale WHERE id = {rows // 2}")

    def row(name: str, goal: str, query: str, times: int = 9) -> list[str]:
        return compared(name, lambda: value(server, goal), lambda: sql(query), times)

    ours, theirs = seconds(load_ours), seconds(load_theirs)
    table = [["Durable load and first answer", f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}", ""]]
    server.call("load", path="flagged.csv")
    database.execute(f"CREATE TABLE flagged AS FROM '{folder}/flagged.csv'")
    for column, key in [("id", rows // 3), ("customer", 4321), ("region", "r7"), ("amount", 123.45)]:
        goal = f"findall(_Id, sale{{id: _Id, {column}: {key}}}, _Ids), max_list(_Ids, X)"
        goal = f"sale{{id: {key}, customer: X}}" if column == "id" else goal
        wanted = "customer" if column == "id" else "max(id)"
        table.append(row(f"Lookup by `{column}`", goal, f"SELECT {wanted} FROM sale WHERE {column} = {key!r}"))
    filtered = "aggregate_all(sum(_A), (sale{amount: _A, customer: _C}, _C > 1000, _A < 500), X)"
    table.append(row("Filtered sum", filtered, "SELECT sum(amount) FROM sale WHERE customer > 1000 AND amount < 500"))
    joined = "aggregate_all(sum(_A), (flagged(_Id), sale{id: _Id, amount: _A}), X)"
    table.append(row(f"Join with {JOINED:,} results", joined, "SELECT sum(amount) FROM flagged JOIN sale USING (id)"))
    print_table([f"{rows:,} rows", "Hornbox", "DuckDB", "Ratio", "Hornbox, first call"], table)

    before, size = store_bytes(folder), (folder / "sale.csv").stat().st_size
    with (folder / "sale.csv").open("r+b") as file:
        file.seek(size // 2)
        file.readline()
        file.write(b"1" if file.peek(1)[:1] != b"1" else b"2")
    reload = seconds(lambda: server.call("load", path="sale.csv"))
    grown = store_bytes(folder) - before
    print(f"\nThe file has {size / 1e6:.0f} MB, and the store {before / 1e6:.0f} MB.")
    print(f"A reload with one changed row takes {reload:.2f} s, and adds {grown / 1e3:.0f} KB ({grown / before:.2%}).")


def reachability(folder: Path, server: Server) -> None:
    database = duckdb.connect(folder / "duck.db")
    recursive = """WITH RECURSIVE reach(node) AS (SELECT target FROM edge WHERE source = 0
                   UNION SELECT target FROM reach JOIN edge ON source = node) SELECT count(*) FROM reach"""
    counts: list[float] = []

    def ours() -> None:
        counts.append(value(server, "aggregate_all(count, reach(_), X)"))

    loads = [
        seconds(lambda: server.call("load", path="edge.csv")),
        seconds(lambda: database.execute(f"CREATE TABLE edge AS FROM '{folder}/edge.csv'; CHECKPOINT")),
    ]
    server.call("remember", clauses=TABLED)
    firsts = [seconds(ours), seconds(lambda: counts.append(database.execute(recursive).fetchall()[0][0]))]
    assert statistics.pstdev(counts) == 0, counts
    native = native_reach_seconds(folder)
    table = [
        ["Load", *(f"{time:.2f} s" for time in [*loads, native[0]])],
        ["Reach", *(f"{time:.2f} s" for time in [*firsts, native[1]])],
        ["The next call", f"{seconds(ours):.2f} s", "", ""],
    ]
    print()
    print_table([f"{counts[0]:,.0f} nodes reached", "Hornbox", "DuckDB", "Native tabling"], table)


def main() -> None:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_tables(folder, rows)
        os.environ["HORNBOX_CACHE_DIR"] = str(folder / "cache")
        with hornbox(folder) as compiling:
            compiling.prove("true")
        with hornbox(folder, "--max-timeout-ms", "600000") as server:
            with peak_private_mb(server) as samples:
                measure(folder, rows, server)
            print(f"Private memory peaks at {max(samples):.0f} MB, and ends at {samples[-1]:.0f} MB.")
            if rows <= NATIVE_ROWS:
                reachability(folder, server)


if __name__ == "__main__":
    main()
