"""Writes under constraints, a search and a diff, each beside its plain counterpart.

Usage: guards.py [FACTS]
"""

import itertools
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from client import Server, hornbox, median_ms, print_table, seconds

CALLS = 100
ENFORCED = ":- enforce(integrity).\nintegrity_violation"
CONSTRAINTS = {
    "under a key and types": ":- columns(owner(service:text, team:text)).\n:- key(owner(service)).",
    "under a rule that it cannot affect": f"{ENFORCED}(free(P)) :- price(P, 0).",
    "under a rule that joins it": f"{ENFORCED}(two(S)) :- owner(S, A), owner(S, B), A @< B.",
    "under a rule with a negation": f"{ENFORCED}(unknown(T)) :- owner(_, T), \\+ team(T).",
    "under a rule that counts all its facts": f"{ENFORCED}(full) :- aggregate_all(count, owner(_, _), N), N > 1e9.",
}


def row(name: str, cost: float, beside: str, plain: float) -> list[str]:
    return [name, f"{cost:,.1f} ms", f"{plain:,.1f} ms, {beside}", f"{cost / plain:.1f}"]


def writes(server: Server) -> list[list[str]]:
    fresh = itertools.count()

    def writer(memory: str) -> Callable[[], object]:
        return lambda: server.call("remember", clauses=f"owner(new{next(fresh)}, t1).", memory=memory)

    rows = []
    for number, (name, constraint) in enumerate([("plain", "unrelated."), *CONSTRAINTS.items()]):
        memory = f"m{number}"
        server.call("memories", action="create", name=memory)
        server.call("load", path="owners.pl", memory=memory)
        server.call("remember", clauses=constraint, memory=memory)
        if number > 0:
            plain = median_ms(writer("m0"), CALLS)
            rows.append(row(f"A write {name}", median_ms(writer(memory), CALLS), "a plain write", plain))
            server.call("memories", action="unmount", name=memory)
    return rows


def reads(server: Server, size: int) -> list[list[str]]:
    choices = random.Random(1)

    def search(words: Callable[[], str]) -> Callable[[], object]:
        return lambda: server.call("schema", search=words(), memory="m0")["clauses"][0]

    rare, common = search(lambda: f"s{choices.randrange(size)}"), search(lambda: "owner t7")
    print(f"The first search builds the index in {seconds(rare):.1f} s.\n")
    trivial = median_ms(lambda: server.prove("true", memory="m0"), CALLS)
    server.call("remember", clauses="served(S) :- owner(S, T), team(T).", memory="m0")
    some = "served(S), sub_atom(S, _, _, 0, '07')"

    def diff(goal: str) -> float:
        return median_ms(lambda: server.call("diff", goal=goal, without="team(t7)", memory="m0"), 5)

    def counting(goal: str) -> float:
        return median_ms(lambda: server.prove(f"aggregate_all(count, ({goal}), _)", memory="m0"), 5)

    saving = median_ms(lambda: server.call("save_answers", goal="served(S)", name="all.csv", memory="m0"), 5)
    whole = diff("served(S)")
    return [
        row("A search for a rare word", median_ms(rare, CALLS), "a trivial query", trivial),
        row("A search for common words", median_ms(common, CALLS), "a trivial query", trivial),
        row(f"`diff` of a goal that keeps {size // 100:,} of them", diff(some), "counting its answers", counting(some)),
        row(f"`diff` of a goal with {size:,} answers", whole, "saving them", saving),
        row("The same", whole, "counting them", counting("served(S)")),
    ]


def main() -> None:
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        facts = [*(f"owner(s{n}, t{n % 1000})" for n in range(size)), *(f"team(t{n})" for n in range(1000))]
        (folder / "owners.pl").write_text("".join(f"{fact}.\n" for fact in [*facts, "price(tea, 1)"]))
        with hornbox(folder, env={"HORNBOX_CACHE_DIR": str(folder / "cache")}) as server:
            print_table([f"{size:,} facts", "Takes", "Beside", "Ratio"], writes(server) + reads(server, size))


if __name__ == "__main__":
    main()
