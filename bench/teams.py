"""PostgreSQL beside SQLite, a new replica's first answer, and what each kind of call costs the database.

Usage: .ci/with-postgres python3 bench/teams.py [FACTS [CALLS]]. FACTS is what a new replica has to load. Linux only.
The direct connection has TLS, and the one to PgBouncer does not.
"""

import itertools
import random
import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from urllib.parse import quote

from client import Caller, print_table, seconds
from http_client import HttpClient
from stores import Machine, new_database, sql, url

STORES = {"SQLite": "", "PostgreSQL": "POSTGRES", "Through PgBouncer": "PGBOUNCER"}
WARM_FACTS = 10_000
RULES = """
hop(X, Y) :- edge(X, Y, _).
two_hops(X, Z) :- hop(X, Y), hop(Y, Z).
heavy(X) :- edge(X, _, Weight), Weight > 90.
"""
WARM_UPS = 3
# Each makes the memory larger.
BULK_WRITES = 5
STARTS = 3
WRITERS = 8
LOGGING = quote("-c log_min_duration_statement=0 -c log_parameter_max_length=0")
LOGGED = re.compile(r"^(\S+ \S+) \S+ \[(\d+)\] LOG:  duration: \S+ ms  (?:statement|execute \S+): (.*)", re.MULTILINE)

Action = Callable[[], object]
# Given a server and another on the same store, it prepares a call and returns the part that is measured.
Scenario = Callable[[Caller, Caller], Action]

choices, fresh = random.Random(1), itertools.count()


def edges(form: str, size: int) -> str:
    return "".join(form.format(n, (n * 7 + 1) % size, n % 100) + "\n" for n in range(size))


def new_fact() -> str:
    return f"edge(m{next(fresh)}, n0, 0)"


def warm_query(server: Caller, _: Caller) -> Action:
    return partial(server.prove, f"two_hops(n{choices.randrange(WARM_FACTS)}, X)")


def small_write(server: Caller, _: Caller) -> Action:
    return partial(server.call, "remember", clauses=f"{new_fact()}.")


def conditional_write(server: Caller, _: Caller) -> Action:
    fact = new_fact()
    return partial(server.call, "remember", clauses=f"{fact}.", only_if=rf"\+ {fact}")


def bulk_write(server: Caller, _: Caller) -> Action:
    return partial(server.call, "remember", clauses="".join(f"{new_fact()}.\n" for _ in range(1000)))


def query_after_write(server: Caller, other: Caller) -> Action:
    fact = new_fact()
    other.call("remember", clauses=f"{fact}.")
    return partial(server.prove, fact)


def first_page(server: Caller, _: Caller) -> Action:
    return partial(server.prove, "heavy(X)")


def next_page(server: Caller, other: Caller) -> Action:
    return partial(server.call, "query", cursor=other.prove("heavy(X)")["cursor"])


def readiness(server: Caller, _: Caller) -> Action:
    assert isinstance(server, HttpClient)

    def probe() -> None:
        server.connection.request("GET", "/readyz")
        server.receive()

    return probe


COMPARED: dict[str, Scenario] = {
    "A warm query": warm_query,
    "A small write": small_write,
    "A query after another replica's write": query_after_write,
    "A write of 1,000 clauses": bulk_write,
}
TARGETS: dict[Scenario, int] = {warm_query: 2, small_write: 3}
COSTED: dict[str, Scenario] = {
    "`/readyz`": readiness,
    "`schema`": lambda server, _: partial(server.call, "schema"),
    "`history`": lambda server, _: partial(server.call, "history"),
    "A query that leaves a cursor": first_page,
    "Another replica's cursor": next_page,
    "A write with `only_if`": conditional_write,
    **COMPARED,
}


def repeats(scenario: Scenario, calls: int) -> int:
    return BULK_WRITES if scenario is bulk_write else calls


def warm_up(scenario: Scenario, server: Caller, other: Caller) -> None:
    for _ in range(1 if scenario is bulk_write else WARM_UPS):
        scenario(server, other)()


def new_store(folder: Path, route: str) -> Machine:
    return Machine(folder, url(new_database(), route) if route else "")


def fill(machine: Machine) -> str:
    """Returns a token."""
    with machine.serve_stdio() as server:
        server.call("remember", clauses=edges("edge(n{}, n{}, {}).", WARM_FACTS) + RULES)
    return machine.writers_token("bench")


@contextmanager
def connected(machine: Machine, token: str | None) -> Iterator[Caller]:
    """To a new server: over HTTP with a token, and over stdio without."""
    if token is None:
        with machine.serve_stdio() as stdio:
            yield stdio
    else:
        with machine.serve_http() as server:
            yield HttpClient(server.address, token, keep_alive=True)


def compare(folder: Path, transport: str, calls: int) -> Iterator[list[str]]:
    with ExitStack() as stack:
        pairs = []
        for route in STORES.values():
            token = fill(machine := new_store(folder, route))
            pairs.append(
                [stack.enter_context(connected(machine, token if transport == "HTTP" else None)) for _ in "ab"]
            )
        for name, scenario in COMPARED.items():
            for pair in pairs:
                warm_up(scenario, *pair)
            # The stores take turns, so that a busy moment of the machine leaves the ratios alone.
            rounds = [[seconds(scenario(*pair)) for pair in pairs] for _ in range(repeats(scenario, calls))]
            sqlite, *shared = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
            most = TARGETS.get(scenario)
            target = f"{most}×, {'met' if max(shared) <= most * sqlite else 'MISSED'}" if most else ""
            yield [name, transport, f"{sqlite:.2f} ms", *(f"{ms:.2f} ms, {ms / sqlite:.1f}×" for ms in shared), target]


def backend_cpu(database: str, application: str = "hornbox") -> Counter[str]:
    """Nanoseconds of CPU so far, by process. `stat` counts in ticks, which are too coarse for a call."""
    pids = sql(f"SELECT pid FROM pg_stat_activity WHERE datname = '{database}' AND application_name = '{application}'")
    return Counter({pid: int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) for pid in pids.split()})


def first_answer(folder: Path, file: str, text: str) -> list[str]:
    row, cpu = [], []
    for route in STORES.values():
        database = new_database()
        machine = Machine(folder, url(database, route) if route else "")
        (machine.project / file).write_text(text)
        machine.run("load", str(machine.project / file))
        token, times = machine.writers_token("bench"), []
        for _ in range(STARTS):
            # With SQLite the store is in the folder, so only its cache can be new.
            replica = Machine(folder, url(database, route)) if route else machine
            replica.keep_only_engine()
            began = time.perf_counter()
            with connected(replica, token) as server:
                server.prove("edge(n5, X, _)")
                times.append(time.perf_counter() - began)
                if route == "POSTGRES":
                    cpu.append(backend_cpu(database).total() / 1e9)
        row.append(f"{statistics.median(times):.2f} s")
    return [f"`{file}`", *row, f"{statistics.median(cpu):.2f} s"]


def tally(log: str) -> tuple[int, int, float]:
    """Statements, transactions, and seconds of the write lock. A BEGIN and its settings go as one statement."""
    statements, transactions, held = LOGGED.findall(log), 0, 0.0
    begun: set[str] = set()
    locked: dict[str, float] = {}
    for stamp, pid, statement in statements:
        # The log has whole milliseconds, which evens out over many calls.
        ended = datetime.fromisoformat(stamp).timestamp()
        transactions += pid not in begun
        if statement.startswith("BEGIN"):
            begun.add(pid)
        elif statement.startswith("UPDATE store SET stamp"):
            locked[pid] = ended
        elif statement in ("COMMIT", "ROLLBACK"):
            begun.discard(pid)
            held += ended - locked.pop(pid, ended)
    return len(statements), transactions, held


def costs(folder: Path, calls: int) -> Iterator[list[str]]:
    database = new_database()
    token = fill(machine := Machine(folder, url(database)))
    # Logging costs CPU, so one replica is logged and another is timed.
    with (
        connected(machine, token) as other,
        connected(Machine(folder, f"{url(database)}?options={LOGGING}"), token) as logged,
        connected(Machine(folder, f"{url(database)}?application_name=timed"), token) as timed,
        Path(sql("SHOW data_directory")).with_name("log").open() as log,
    ):
        for name, scenario in COSTED.items():
            times = repeats(scenario, calls)
            warm_up(scenario, timed, other)
            before = backend_cpu(database, "timed")
            for _ in range(times):
                scenario(timed, other)()
            cpu = (backend_cpu(database, "timed") - before).total() / 1000 / times
            warm_up(scenario, logged, other)
            log.read()
            for _ in range(times):
                scenario(logged, other)()
            statements, transactions, held = (total / times for total in tally(log.read()))
            assert statements, "PostgreSQL's log is not in the form that this reads."
            lock = f"{1000 * held:.1f} ms" if held else ""
            yield [name, f"{statements:.1f}", f"{transactions:.1f}", f"{cpu:,.0f} µs", lock]


def write_rates(folder: Path, calls: int) -> Iterator[list[str]]:
    database = new_database()
    machines = [Machine(folder, url(database)) for _ in range(2)]
    memories = [f"own{number}" for number in range(WRITERS)]
    for memory in memories:
        machines[0].run("memories", "create", memory)
    tokens = [machines[0].writers_token(memory) for memory in memories]

    def write(client: Caller, memory: str, times: int) -> None:
        for _ in range(times):
            client.call("remember", memory=memory, clauses=f"{new_fact()}.")

    with machines[0].serve_http() as one, machines[1].serve_http() as two, ThreadPoolExecutor(WRITERS) as pool:
        addresses = itertools.cycle([one.address, two.address])
        clients = [HttpClient(next(addresses), token, keep_alive=True) for token in tokens]

        def all_write(targets: list[str], times: int) -> None:
            list(pool.map(partial(write, times=times), clients, targets))

        for name, targets in {"A memory each": memories, "All to one memory": ["default"] * WRITERS}.items():
            all_write(targets, WARM_UPS)
            before = backend_cpu(database)
            took = seconds(partial(all_write, targets, calls))
            after, writes = backend_cpu(database), WRITERS * calls
            yield [
                name,
                f"{writes / took:,.0f}",
                f"{(after - before).total() / 1000 / writes:,.0f} µs",
                str(len(after)),
            ]


def main(folder: Path, facts: int = 1_000_000, calls: int = 300) -> None:
    rows = [row for transport in ["stdio", "HTTP"] for row in compare(folder, transport, calls)]
    print_table([f"Median, at {WARM_FACTS:,} facts", "Over", *STORES, "Target"], rows)
    print()
    files = {"edge.pl": edges("edge(n{}, n{}, {}).", facts), "edge.csv": "a,b,weight\n" + edges("n{},n{},{}", facts)}
    rows = [first_answer(folder, file, text) for file, text in files.items()]
    print_table([f"A new replica's first answer, at {facts:,} facts", *STORES, "Database CPU"], rows)
    print()
    header = ["Mean, over HTTP with a token", "Statements", "Transactions", "Database CPU", "Write lock held"]
    print_table(header, list(costs(folder, calls)))
    print()
    header = [f"{WRITERS} writers on two replicas", "Writes a second", "Database CPU for each", "Connections"]
    print_table(header, list(write_rates(folder, calls)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), *map(int, sys.argv[1:]))
