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

CALLS: dict[str, dict[str, str]] = {
    "`X = 1`": {"goal": "X = 1"},
    "A rule, true": {"goal": "eligible(amir)"},
    "A rule, false": {"goal": "eligible(bea)"},
    "A small program, true": {"goal": "ancestor(tom, Who)", "program": FAMILY},
    "A small program, false": {"goal": "ancestor(jim, Who)", "program": FAMILY},
    "One of 1,000 facts, false": {"goal": "few(nobody, Team, Pay)"},
    "One of 1,000,000 facts, false": {"goal": "many(nobody, Team, Pay)"},
    "One of 1,000,000 facts, true": {"goal": "many(e77, Team, Pay)"},
}


def main() -> None:
    with tempfile.TemporaryDirectory() as project:
        for name, count in [("few", 1000), ("many", 1_000_000)]:
            facts = (f"{name}(e{n}, 'Team {n % 50}', {n}).\n" for n in range(count))
            Path(project, f"{name}.pl").write_text("".join(facts))
        Path(project, "rules.pl").write_text((REPOSITORY / "examples/eligibility.pl").read_text())
        with hornbox(project) as hinting, Server([sys.argv[1], "serve", "--dir", project]) as plain:
            hinting.call("load", path="*.pl")
            rows = []
            for label, arguments in CALLS.items():
                calls = [partial(server.call, "query", **arguments) for server in (plain, hinting)]
                rounds = [[median_ms(call, 30) for call in calls] for _ in range(30)]
                without, with_hints = (statistics.median(times) for times in zip(*rounds, strict=True))
                rows.append([label, f"{without:.2f} ms", f"{with_hints:.2f} ms", f"{with_hints / without - 1:+.0%}"])
    print_table(["Call", "Without hints", "With hints", "Added"], rows)


if __name__ == "__main__":
    main()
