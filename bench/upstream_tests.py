"""Runs SWI-Prolog's own tests on two Hornbox binaries, and fails where an outcome differs.

Usage: upstream_tests.py PLAIN [FOLDER]. PLAIN was built with HORNBOX_GUEST_WITHOUT=all, and HORNBOX names the
other. FOLDER holds the tests, as Debian's swi-prolog-test installs them.
"""

import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from client import HORNBOX, Server

RUNNER = """
:- use_module(library(plunit)).
quietly(Goal, Outcome) :-
    (   catch(with_output_to(string(_), Goal, [capture([user_output, user_error])]), _, Outcome = threw)
    ->  ignore(Outcome = passed)
    ;   Outcome = failed
    ).
% test.pl has sets of its own kind. Any other file with no PlUnit tests has an entry point of its name.
tests(File, Tests) :-
    set_random(seed(1)),
    quietly(load_files(user:File, []), _),
    findall(Unit:Name, current_test(Unit, Name, _, _, _), Found),
    file_name_extension(Base, _, File),
    file_base_name(Base, Entry),
    (   Entry == test
    ->  findall(Test, ( user:testset(Set), functor(Test, Set, 1), clause(user:Test, _) ), Tests)
    ;   Found == []
    ->  Tests = [Entry]
    ;   list_to_set(Found, Tests)
    ).
outcome(Test, Outcome) :-
    (   Test = _:_
    ->  quietly(run_tests(Test), Outcome)
    ;   quietly(user:Test, Outcome)
    ).
"""


def outcomes_of_file(server: Server, path: str) -> dict[str, str]:
    """A test that ends the call, as at a limit, has that as its outcome, and the rest go on without it."""
    outcomes: dict[str, str] = {}
    while True:
        goal = (
            f"tests('/memories/tests/{path}', _All), nth0(_N, _All, Test), _N >= {len(outcomes)}, "
            "( Outcome = began ; outcome(Test, Outcome) )"
        )
        arguments: dict[str, object] = {"goal": goal, "program": RUNNER, "limit": 1000, "timeout_ms": 50_000}
        last = None
        while True:
            reply = server.request("tools/call", {"name": "query", "arguments": arguments})["structuredContent"]
            for answer in reply.get("answers", []):
                if answer["Outcome"] == "began":
                    last = f"{path} {len(outcomes)} {answer['Test']}"
                outcomes[str(last)] = answer["Outcome"]
            if not reply.get("more") or "error" in reply:
                break
            arguments = {"cursor": reply["cursor"]}
        if "error" not in reply:
            return outcomes
        outcomes[last or f"{path} loading"] = reply["error"]["kind"]
        if last is None:
            return outcomes


def all_outcomes(binary: str, folder: Path) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as project, Server([binary, "serve", "--dir", project]) as server:
        server.call("memories", action="create", name="tests")
        shutil.copytree(folder, Path(project, ".hornbox/memories/tests"), dirs_exist_ok=True)
        files = [folder / "test.pl", *sorted(folder.glob("Tests/**/test_*.pl"))]
        each = [outcomes_of_file(server, str(file.relative_to(folder))) for file in files if "thread" not in str(file)]
        return {test: outcome for outcomes in each for test, outcome in outcomes.items()}


if __name__ == "__main__":
    tests = Path(sys.argv[2] if sys.argv[2:] else "/usr/lib/swi-prolog/test")
    plain, rewritten = ThreadPoolExecutor().map(all_outcomes, [sys.argv[1], HORNBOX], [tests, tests])
    print("Plain:", dict(Counter(plain.values())))
    print("Rewritten:", dict(Counter(rewritten.values())))
    different = sorted(test for test in plain | rewritten if plain.get(test) != rewritten.get(test))
    for test in different:
        print(f"{test}: {plain.get(test)}, but {rewritten.get(test)} when rewritten")
    sys.exit(bool(different))
