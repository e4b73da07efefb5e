"""`decide` on generated policies, and `diff` with one more rule at the bottom.

Usage: decisions.py [RULES...]. A policy has a quarter as many askable facts as rules.
"""

import random
import sys
import tempfile
from pathlib import Path

from client import Json, Server, hornbox, median_ms, print_table


def policy(rules: int) -> str:
    """Two rules for each predicate. Each has a predicate below it, if there is any, and two conditions."""
    choices, questions = random.Random(1), rules // 4

    def condition() -> str:
        number = choices.randrange(questions)
        if number % 2:
            return choices.choice(["", "", "\\+ "]) + f"q{number}(P)"
        return f"q{number}(P, V{number}), V{number} {choices.choice(['<', '>='])} {choices.randrange(100)}"

    lines = [f":- askable(q{number}(+{'' if number % 2 else ', -'}))." for number in range(questions)]
    lines += [f":- changeable(q{number}/{2 - number % 2})." for number in range(questions)]
    for rule in range(rules):
        below = [f"p{rule + 1}(P)"] if rule + 1 < rules // 2 else []
        lines.append(f"p{rule // 2}(P) :- {', '.join([*below, condition(), condition()])}.")
    return "\n".join(lines)


def measure(server: Server, rules: int) -> list[str]:
    def deciding(person: str) -> float:
        return median_ms(lambda: server.call("decide", goal=f"p0({person})"), 9)

    def comparing() -> Json:
        return server.call("diff", goal="p0(new)", program=f"p{rules // 2 - 1}(P) :- q1(P), q3(P).")

    unknown = server.call("decide", goal="p0(new)")
    for outcome, scenario in unknown["scenarios"].items():
        server.call("remember", clauses=scenario["program"].replace("(new", f"({outcome}"))
        assert server.call("decide", goal=f"p0({outcome})")["outcome"] == outcome
    refused = server.call("decide", goal="p0(no)")
    assert refused["changes"] and "warnings" not in refused, refused
    assert "could_gain" in comparing() and "unsure" not in comparing(), comparing()
    times = [*map(deciding, ["new", "yes", "no"]), median_ms(comparing, 9)]
    return [f"{rules:,}", *(f"{time:,.0f} ms" for time in times)]


def main() -> None:
    rows = []
    for rules in [int(count) for count in sys.argv[1:]] or [200, 2000]:
        with tempfile.TemporaryDirectory() as folder, hornbox(folder) as server:
            (Path(folder) / "policy.pl").write_text(policy(rules))
            server.call("load", path="policy.pl")
            rows.append(measure(server, rules))
    print_table(["Rules", "Open", "Yes", "No, with changes", "`diff` over all cases"], rows)


if __name__ == "__main__":
    main()
