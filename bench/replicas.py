"""32 clients on three replicas behind a round-robin proxy, while replicas are killed and PostgreSQL crashes.

Usage: .ci/with-postgres python3 bench/replicas.py [SECONDS]. One of the replicas goes through PgBouncer.
Fails on a write that is lost or half done, a read that goes back in time, a race with two winners, a cursor that
skips or repeats, and any error that no kill or restart accounts for.
"""

import http.client
import itertools
import math
import random
import select
import shlex
import socket
import socketserver
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from client import Caller, Json, print_table, seconds
from http_client import HttpClient, HttpServer
from stores import Machine, new_database, output_of, setting, sql, url

CLIENTS = 32
RACERS = 4
MEMORIES = ["default", "orders", "stock"]
ROUNDS = 4
KILLS_IN_A_ROUND = 2
# A call that still fails after this many seconds shows that a replica has not recovered.
PATIENCE = 40
PAUSE = 0.05
DECLARATIONS = ":- dynamic debit/2, credit/2, latest/2, claim/2."
# Each client numbers its writes to a memory from 1, so what a read saw is one count for each client.
LEDGERS = f"""findall([_Debits, _Credits, _Latest], (
    between(1, {CLIENTS}, _C),
    aggregate_all(count, debit(_C, _), _Debits),
    aggregate_all(count, credit(_C, _), _Credits),
    findall(_N, latest(_C, _N), _Latest)
), Ledgers)"""
COUNTED = [
    "Calls",
    "Acknowledged writes",
    "Checked reads",
    "Cursors read to the end",
    "Pages",
    "Cursors lost in a restart",
    "Races",
    "Races whose winner got no acknowledgement",
    "Replicas killed",
    "PostgreSQL restarts",
    "Dropped connections",
    "Storage errors",
    "Commits in doubt",
    "Resent writes that were there already",
]


@dataclass
class Outage:
    kind: str
    began: float
    ended: float = math.inf


class Race:
    def __init__(self) -> None:
        self.start = threading.Barrier(RACERS, timeout=2)
        self.winners: list[int] = []
        # One who is refused on a second try may have won with the first.
        self.unsure: list[int] = []

    def check(self, slot: int, holders: list[int]) -> None:
        assert len(holders) == 1, f"Slot {slot} is held by {holders}, and was granted to {self.winners}."
        assert self.winners in ([], holders), f"Slot {slot} is held by {holders}, but was granted to {self.winners}."


class Record:
    """What all the clients know between them."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.over = threading.Event()
        self.counts: Counter[str] = Counter()
        self.times: defaultdict[str, list[float]] = defaultdict(list)
        self.known: dict[str, Counter[int]] = {memory: Counter() for memory in MEMORIES}
        self.races: defaultdict[int, Race] = defaultdict(Race)
        self.entrants = itertools.count()
        self.outages: list[Outage] = []

    def count(self, name: str, amount: int = 1) -> None:
        with self.lock:
            self.counts[name] += amount

    def floor(self, memory: str) -> Counter[int]:
        """The least that a read which starts now must see."""
        with self.lock:
            return self.known[memory].copy()

    def learn(self, memory: str, writes: Counter[int]) -> None:
        with self.lock:
            self.known[memory] |= writes

    def check_read(self, memory: str, floor: Counter[int], seen: Counter[int]) -> None:
        assert seen >= floor, f"A read of {memory} lacks known writes, by client: {dict(floor - seen)}"
        self.learn(memory, seen)
        self.count("Checked reads")

    def enter_race(self) -> tuple[int, Race]:
        with self.lock:
            slot = next(self.entrants) // RACERS
            return slot, self.races[slot]

    @contextmanager
    def outage(self, kind: str) -> Iterator[None]:
        self.outages.append(outage := Outage(kind, time.monotonic()))
        yield
        outage.ended = time.monotonic()
        self.count(kind)

    def must_have_had(self, kind: str, since: float, error: object) -> Outage:
        outages = [outage for outage in self.outages if outage.kind == kind and outage.ended >= since]
        assert outages, f"No kill or restart accounts for this: {error!r}"
        return outages[0]


def kind_of(reply: Json) -> str | None:
    kind: str | None = reply.get("error", {}).get("kind")
    return kind


def read_ledgers(caller: Caller, memory: str) -> Counter[int]:
    [answer] = caller.prove(LEDGERS, memory=memory, values="json")["answers"]
    seen: Counter[int] = Counter()
    for client, (debits, credits, latest) in enumerate(answer["Ledgers"], 1):
        is_whole = credits == debits and latest == ([debits] if debits else [])
        assert is_whole, f"In {memory}, a write of client {client} is lost or half done: {debits, credits, latest}"
        seen[client] = debits
    return seen


def holders_of(caller: Caller, slot: int) -> list[int]:
    reply = caller.prove(f"findall(_C, claim({slot}, _C), Holders)", memory=memory_of(slot), values="json")
    return list(reply["answers"][0]["Holders"])


def memory_of(slot: int) -> str:
    return MEMORIES[slot % len(MEMORIES)]


class Client(HttpClient):
    def __init__(self, number: int, address: str, token: str, record: Record) -> None:
        super().__init__(address, token)
        self.number = number
        self.record = record
        self.random = random.Random(number)
        self.acknowledged: Counter[str] = Counter()
        self.was_resent = False

    def try_once(self, tool: str, arguments: Json) -> Json | None:
        began = time.monotonic()
        self.record.count("Calls")
        try:
            result = super().result_of(tool, arguments)
        except (ConnectionError, http.client.IncompleteRead) as error:
            self.record.must_have_had("Replicas killed", began, error)
            self.record.count("Dropped connections")
            return None
        reply = result["structuredContent"]
        if kind_of(reply) != "storage":
            return result
        outage = self.record.must_have_had("PostgreSQL restarts", began, reply)
        self.record.count("Storage errors")
        self.record.count("Commits in doubt", "in doubt" in reply["error"]["message"])
        self.record.times["Longest time to a storage error"].append(time.monotonic() - max(began, outage.began))
        return None

    def result_of(self, tool: str, arguments: Json) -> Json:
        began, self.was_resent = time.monotonic(), False
        while (result := self.try_once(tool, arguments)) is None:
            assert time.monotonic() < began + PATIENCE, f"{tool} has failed for {PATIENCE} s."
            self.was_resent = True
            time.sleep(PAUSE)
        self.record.times["Longest call, with its resending"].append(time.monotonic() - began)
        return result

    def write(self, memory: str) -> None:
        entry = f"({self.number}, {self.acknowledged[memory] + 1})"
        clauses = f"debit{entry}. credit{entry}. latest{entry}."
        reply = self.call("remember", memory=memory, clauses=clauses, replace=f"latest({self.number}, _)")
        # Sending it again would mend a half-done write before a read could see it, so the counts must tell.
        was_there = self.was_resent and reply["already"] >= 2
        assert reply["added"] == 3 or was_there, f"{clauses} was half there: {reply}"
        self.acknowledged[memory] += 1
        self.record.learn(memory, Counter({self.number: self.acknowledged[memory]}))
        self.record.count("Acknowledged writes")
        self.record.count("Resent writes that were there already", was_there)
        # Right now is when another replica is likeliest to lag.
        self.read(memory)

    def read(self, memory: str) -> None:
        floor = self.record.floor(memory)
        self.record.check_read(memory, floor, read_ledgers(self, memory))

    def page(self, memory: str) -> None:
        began, floor = time.monotonic(), self.record.floor(memory)
        goal = "aggregate_all(count, debit(_, _), Total), debit(Client, N)"
        limit = min(100, 1 + floor.total() // 4)
        reply = self.call("query", memory=memory, goal=goal, limit=limit, values="json")
        answers = reply["answers"]
        while reply["more"]:
            reply = self.attempt("query", cursor=reply["cursor"])
            # What a cursor asks is stored without waiting for the disk, so a crash may lose it.
            if kind_of(reply) == "not_found" and "did not give the same answers" not in reply["error"]["message"]:
                self.record.must_have_had("PostgreSQL restarts", began, reply)
                self.record.count("Cursors lost in a restart")
                return
            assert kind_of(reply) is None, reply
            answers += reply["answers"]
            self.record.count("Pages")
        seen: Counter[int] = Counter()
        for answer in answers:
            seen[answer["Client"]] += 1
            is_next = answer["N"] == seen[answer["Client"]] and answer["Total"] == len(answers)
            assert is_next, f"A cursor in {memory} skipped or repeated: {answer}, among {len(answers)} answers."
        self.record.check_read(memory, floor, seen)
        self.record.count("Cursors read to the end")

    def race(self) -> None:
        slot, race = self.record.enter_race()
        # The others may be stuck in an outage, or have finished.
        with suppress(threading.BrokenBarrierError):
            race.start.wait()
        claim, is_free = f"claim({slot}, {self.number}).", rf"\+ claim({slot}, _)"
        reply = self.attempt("remember", memory=memory_of(slot), clauses=claim, only_if=is_free)
        assert kind_of(reply) in (None, "conflict"), reply
        if kind_of(reply) is None:
            race.winners.append(self.number)
            self.record.count("Acknowledged writes")
        elif self.was_resent:
            race.unsure.append(self.number)
        race.check(slot, holders_of(self, slot))

    def work(self) -> None:
        try:
            while not self.record.over.is_set():
                if self.random.random() < 0.15:
                    self.race()
                else:
                    [action] = self.random.choices([self.read, self.write, self.page], weights=[50, 42, 8])
                    action(self.random.choice(MEMORIES))
        finally:
            self.record.over.set()


class Relay(socketserver.BaseRequestHandler):
    """Clients connect anew for each call, so taking turns by connection is taking turns by call."""

    server: "Proxy"

    def handle(self) -> None:
        host, port = self.server.next_address().split(":")
        with suppress(ConnectionError), socket.create_connection((host, int(port))) as replica:
            other_end = {self.request: replica, replica: self.request}
            for end in other_end:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (ready := select.select(list(other_end), [], [])[0][0]).recv(1 << 16):
                other_end[ready].sendall(data)


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 4 * CLIENTS

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.replicas: dict[Machine, HttpServer] = {}
        self.turns = itertools.count()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_address(self) -> str:
        replicas = list(self.replicas.values())
        return replicas[next(self.turns) % len(replicas)].address

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()
        with ExitStack() as stopping:
            for replica in self.replicas.values():
                stopping.push(replica)


def wait_for_answer(replica: HttpServer, token: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while kind_of(reply := HttpClient(replica.address, token).attempt("query", goal="true")):
        assert kind_of(reply) == "storage" and time.monotonic() < deadline, reply
        time.sleep(PAUSE)


def hold_a_commit() -> None:
    """A crash seldom meets a commit by chance. One that waits for a standby is on disk, and is not acknowledged."""
    sql("ALTER SYSTEM SET synchronous_standby_names = 'absent'")
    sql("SELECT pg_reload_conf()")
    deadline = time.monotonic() + 5
    while not sql("SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'") and time.monotonic() < deadline:
        time.sleep(PAUSE)
    # With no reload, this counts from the restart.
    sql("ALTER SYSTEM RESET synchronous_standby_names")


def disrupt(duration: float, proxy: Proxy, token: str, record: Record) -> None:
    victims = itertools.cycle(list(proxy.replicas))

    def kill_replica() -> None:
        machine = next(victims)
        with record.outage("Replicas killed"):
            proxy.replicas.pop(machine).kill()
        began = time.monotonic()
        proxy.replicas[machine] = machine.serve_http()
        wait_for_answer(proxy.replicas[machine], token)
        record.times["Longest time from a replica's start to its answer"].append(time.monotonic() - began)

    def wait_for_all() -> None:
        for replica in proxy.replicas.values():
            wait_for_answer(replica, token)

    def restart_postgres() -> None:
        if record.counts["PostgreSQL restarts"] % 2 == 0:
            hold_a_commit()
        with record.outage("PostgreSQL restarts"):
            output_of([*shlex.split(setting("PG_CTL")), "restart"])
            record.times["Longest time from PostgreSQL's return until all answer"].append(seconds(wait_for_all))

    events = ([kill_replica] * KILLS_IN_A_ROUND + [restart_postgres]) * ROUNDS
    start, gap = time.monotonic(), duration / (len(events) + 1)
    for number, event in enumerate(events, 1):
        # On a slow machine the run gets longer, so that there is still work between two events.
        if record.over.wait(max(gap / 2, start + number * gap - time.monotonic())):
            return
        event()
    record.over.wait(gap)


def check_store(machine: Machine, clients: list[Client], record: Record) -> None:
    """From a process that has cached nothing, so that only the database can answer."""
    with machine.serve_stdio() as server:
        for memory in MEMORIES:
            stored = read_ledgers(server, memory)
            acknowledged = Counter({client.number: client.acknowledged[memory] for client in clients})
            assert stored == acknowledged, f"{memory} has {stored}, but these were acknowledged: {acknowledged}"
        for slot, race in record.races.items():
            race.check(slot, holders := holders_of(server, slot))
            assert holders[0] in race.winners + race.unsure, f"Slot {slot} is held by {holders}, who was refused."
            record.count("Races")
            record.count("Races whose winner got no acknowledgement", not race.winners)


def main(duration: float, folder: Path) -> None:
    database, record = new_database(), Record()
    operator = Machine(folder, url(database))
    with operator.serve_stdio() as server:
        for memory in MEMORIES:
            if memory != "default":
                server.call("memories", action="create", name=memory)
            server.call("remember", memory=memory, clauses=DECLARATIONS)
    tokens = [operator.writers_token(f"client{number}") for number in range(1, CLIENTS + 1)]
    with Proxy() as proxy, ThreadPoolExecutor(CLIENTS) as pool:
        for route in ["POSTGRES", "POSTGRES", "PGBOUNCER"]:
            machine = Machine(folder, url(database, route))
            proxy.replicas[machine] = machine.serve_http()
        clients = [Client(number, proxy.address, token, record) for number, token in enumerate(tokens, 1)]
        working = [pool.submit(client.work) for client in clients]
        try:
            took = seconds(lambda: disrupt(duration, proxy, tokens[0], record))
        finally:
            record.over.set()
        for finished in working:
            finished.result()
    check_store(Machine(folder, url(database)), clients, record)
    rows = [[name, f"{record.counts[name]:,}"] for name in COUNTED]
    rows += [[name, f"{max(times):.2f} s"] for name, times in sorted(record.times.items())]
    print_table([f"In {took:.0f} s", ""], rows)
    for needed in ["Acknowledged writes", "Pages", "Races", "Dropped connections", "Storage errors"]:
        assert record.counts[needed], f"The run shows too little. {needed}: 0."


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(float(sys.argv[1] if sys.argv[1:] else 60), Path(temporary))
