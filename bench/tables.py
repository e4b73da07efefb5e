"""A large table beside DuckDB: loading, lookups and a reload.

Usage: tables.py [ROWS]. Needs PyPI's `duckdb`. Linux only.
"""

import os
import sqlite3
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb

from client import Server, hornbox, median_ms, print_table, resident_mb, seconds


def write_sales(folder: Path, rows: int) -> None:
    duckdb.sql(f"""COPY (SELECT i AS id, hash(i) % {rows // 10} AS customer, 'r' || hash(i + 1) % 1000 AS region,
                                (hash(i + 2) % 100000 / 100)::DECIMAL(8, 2) AS amount FROM range({rows}) t(i))
                   TO '{folder}/sale.csv'""")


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
    for column, key in [("id", rows // 3), ("customer", 4321), ("region", "r7"), ("amount", 123.45)]:
        goal = f"findall(_Id, sale{{id: _Id, {column}: {key}}}, _Ids), max_list(_Ids, X)"
        goal = f"sale{{id: {key}, customer: X}}" if column == "id" else goal
        wanted = "customer" if column == "id" else "max(id)"
        table.append(row(f"Lookup by `{column}`", goal, f"SELECT {wanted} FROM sale WHERE {column} = {key!r}"))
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


def main() -> None:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_sales(folder, rows)
        os.environ["HORNBOX_CACHE_DIR"] = str(folder / "cache")
        with hornbox(folder) as compiling:
            compiling.prove("true")
        with hornbox(folder, "--max-timeout-ms", "600000") as server:
            with peak_private_mb(server) as samples:
                measure(folder, rows, server)
            print(f"Private memory peaks at {max(samples):.0f} MB, and ends at {samples[-1]:.0f} MB.")


if __name__ == "__main__":
    main()
