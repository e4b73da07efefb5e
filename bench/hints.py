"""What hints add to a small call. BASELINE is a binary built with `hints: false` in host/src/guest/request.rs.

usage: hints.py BASELINE
"""

import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from calls import FAMILY
from client import REPOSITORY, Server, hornbox, median_ms, print_table

SMALL: dict[str, dict[str, str]] = {
    "`X = 1`": {"goal": "X = 1"},
    "A rule, true": {"goal": "eligible(amir)"},
    "A rule, false": {"goal": "eligible(bea)"},
    "A small program, true": {"goal": "ancestor(tom, Who)", "program": FAMILY},
    "A small program, false": {"goal": "ancestor(jim, Who)", "program": FAMILY},
}


def measure(facts: int, calls: dict[str, dict[str, str]]) -> list[list[str]]:
    lookup = {f"No match among {facts:,} facts": {"goal": "staff(nobody, Team, Pay)"}}
    rows = []
    with tempfile.TemporaryDirectory() as project:
        staff = "".join(f"staff(e{n}, 'Team {n % 50}', {n}).\n" for n in range(facts))
        Path(project, "rules.pl").write_text((REPOSITORY / "examples/eligibility.pl").read_text() + staff)
        with hornbox(project) as hinting, Server([sys.argv[1], "serve", "--dir", project]) as plain:
            hinting.call("load", path="rules.pl")
            for label, arguments in (calls | lookup).items():
                asks = [partial(server.call, "query", **arguments) for server in (plain, hinting)]
                rounds = [[median_ms(ask, 30) for ask in asks] for _ in range(30)]
                without, with_hints = (statistics.median(times) for times in zip(*rounds, strict=True))
                rows.append([label, f"{without:.2f} ms", f"{with_hints:.2f} ms", f"{with_hints / without - 1:+.0%}"])
    return rows


if __name__ == "__main__":
    print_table(["Call", "Without hints", "With hints", "Added"], measure(1000, SMALL) + measure(1_000_000, {}))
