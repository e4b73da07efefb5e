"""32 clients on one HTTP server: queries, writes, runaway goals and dropped connections.

Usage: load.py [SECONDS]. Fails on a wrong answer, or on a write that is lost or half done. Linux only.
"""

import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait

from client import hornbox, print_table, resident_mb
from http_client import HttpClient, HttpServer

CLIENTS = 32
PERIODS = 5
RUNAWAYS = ["repeat, fail", "numlist(1, 100000000, _)", "_ is 7 ** (10 ** 8)", "sleep(60)"]


class Client(HttpClient):
    def __init__(self, number: int, address: str) -> None:
        super().__init__(address)
        self.number = number
        self.random = random.Random(number)
        self.sent = 0
        self.acknowledged: list[int] = []
        self.quick_calls: list[tuple[float, float]] = []
        self.done: Counter[str] = Counter()

    def next_clauses(self) -> str:
        self.sent += 1
        return f"debit({self.number}, {self.sent}). credit({self.number}, {self.sent})."

    def quick_query(self) -> None:
        top = self.random.randint(1, 200)
        began = time.monotonic()
        reply = self.call("query", goal=f"numlist(1, {top}, _L), sum_list(_L, X)")
        self.quick_calls.append((began, time.monotonic() - began))
        assert reply.get("answers") == [{"X": str(top * (top + 1) // 2)}], reply

    def write_and_read(self) -> None:
        reply = self.call("remember", clauses=self.next_clauses())
        assert reply.get("added") == 2, reply
        self.acknowledged.append(self.sent)
        reply = self.call("query", goal=f"debit({self.number}, {self.sent}), credit({self.number}, {self.sent})")
        assert reply["status"] == "true", reply

    def runaway(self) -> None:
        reply = self.attempt("query", goal=self.random.choice(RUNAWAYS), timeout_ms=2000)
        assert reply["status"] == "stopped", reply

    def dropped_connection(self) -> None:
        if self.random.random() < 0.5:
            self.send("remember", {"clauses": self.next_clauses()})
        else:
            self.send("query", {"goal": "repeat, fail", "timeout_ms": 50_000})
        time.sleep(self.random.random() / 20)
        self.connection.close()

    def work_until(self, end: float) -> None:
        actions = [self.quick_query, self.write_and_read, self.runaway, self.dropped_connection]
        while time.monotonic() < end:
            [action] = self.random.choices(actions, weights=[80, 14, 2, 4])
            action()
            self.done[action.__name__] += 1


def check_store(project: str, clients: list[Client]) -> None:
    with hornbox(project) as server:
        server.prove("forall(debit(C, N), credit(C, N)), forall(credit(C, N), debit(C, N))")
        for client in clients:
            server.prove(f"forall(member(N, {client.acknowledged}), debit({client.number}, N))")


def main(period: float, project: str) -> None:
    with ThreadPoolExecutor(CLIENTS) as pool, HttpServer(project, "--memory-limit-mb", "256") as server:
        clients = [Client(number, server.address) for number in range(CLIENTS)]
        clients[0].quick_query()
        start = time.monotonic()
        working = [pool.submit(client.work_until, start + PERIODS * period) for client in clients]
        rows = []
        for index in range(PERIODS):
            resident = []
            while time.monotonic() < start + (index + 1) * period:
                resident.append(resident_mb(server.process.pid))
                for ended in wait(working, timeout=0.25).done:
                    ended.result()
            since = start + index * period
            times = [1000 * took for client in clients for began, took in client.quick_calls if began >= since]
            cuts = statistics.quantiles(times, n=100)
            figures = [len(times), cuts[49], cuts[98], statistics.median(resident), max(resident)]
            rows.append([f"{(index + 1) * period:.0f} s", *(f"{figure:,.0f}" for figure in figures)])
        for finished in working:
            finished.result()
        time.sleep(1)
        afterwards, logged = resident_mb(server.process.pid), server.log.stat().st_size
        print(f"Resident afterwards: {afterwards:.0f} MB. Logged: {logged:,} bytes.")
    check_store(project, clients)
    print(dict(sum((client.done for client in clients), Counter())))
    print_table(["Until", "Quick queries", "Median, ms", "99th percentile, ms", "Median MB", "Peak MB"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(float(sys.argv[1] if sys.argv[1:] else 300) / PERIODS, folder)
