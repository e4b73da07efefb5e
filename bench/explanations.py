"""What `explain` costs beside `query`, and how root causes grow with the graph."""

import random
import tempfile
from functools import partial

from client import REPOSITORY, hornbox, median_ms, print_table

CHAIN = "".join(f"e({n}, {n + 1}).\n" for n in range(2000))
WALK = "p(X, Y) :- e(X, Y).\np(X, Y) :- e(X, Z), p(Z, Y).\n" + CHAIN
TABLED = ":- table r/2.\nr(X, Y) :- r(X, Z), e(Z, Y).\nr(X, Y) :- e(X, Y).\n" + CHAIN
FIBONACCI = "f(0, 0). f(1, 1).\nf(N, F) :- N > 1, A is N - 1, B is N - 2, f(A, X), f(B, Y), F is X + Y."
POLICY = (REPOSITORY / "examples/eligibility.pl").read_text()
CASES = [
    ("a policy, true", POLICY, "eligible(amir)"),
    ("a policy, false", POLICY, "eligible(chen)"),
    ("a chain of 2,000, true", WALK, "p(0, 2000)"),
    ("a chain of 2,000, false", WALK, "p(0, -1)"),
    ("tabled, true", TABLED, "r(0, 2000)"),
    ("tabled, false", TABLED, "r(0, -1)"),
    ("Fibonacci of 20", FIBONACCI, "f(20, _)"),
]


def explain_row(name: str, program: str, goal: str) -> list[str]:
    with tempfile.TemporaryDirectory() as project, hornbox(project) as server:
        server.call("remember", clauses=program)
        query = median_ms(partial(server.call, "query", goal=f"once(({goal}))"), 15)
        explain = median_ms(partial(server.call, "explain", goal=goal), 15)
    return [name, f"{query:.1f} ms", f"{explain:.1f} ms", f"{explain / query:.1f}"]


def root_cause_ms(services: int) -> float:
    choices = random.Random(1)
    edges = [(n, (n + 1) % services) for n in range(services)]
    edges += [(choices.randrange(services), choices.randrange(services)) for _ in range(4 * services)]
    facts = [f"depends(s{a}, s{b})." for a, b in edges] + [f"error(s{n}, down)." for n in range(0, services, 100)]
    with tempfile.TemporaryDirectory() as project, hornbox(project, "--tools", "core,diagnose") as server:
        server.call("remember", clauses="\n".join(facts))
        return median_ms(partial(server.call, "find_root_causes", service="s1"), 7)


def main() -> None:
    print_table(["Goal", "`query`", "`explain`", "Ratio"], [explain_row(*case) for case in CASES])
    print()
    rows = [[f"{size:,}", f"{5 * size:,}", f"{root_cause_ms(size):.0f} ms"] for size in (1_000, 10_000)]
    print_table(["Services", "Dependencies", "`find_root_causes`"], rows)


if __name__ == "__main__":
    main()
