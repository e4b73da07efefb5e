"""The time of one hook of the gate as a conversation grows, beside `hornbox query true`."""

import json
import shutil
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from client import HORNBOX, REPOSITORY, print_table, seconds

EVERYDAY = ["ls src", "cat README.md", "git status", "grep -n TODO src/a.py", "make && make install"]
TIMED = ["ls -l src", "curl example.com"]


def run(project: str, *words: str, event: str = "") -> str:
    argv = [HORNBOX, *words]
    return subprocess.run(argv, cwd=project, input=event, text=True, capture_output=True, check=True).stdout


def hook(project: str, number: int, line: str) -> None:
    event = {"session_id": "s", "hook_event_name": "PreToolUse", "tool_use_id": str(number), "tool_name": "Bash"}
    assert not run(project, "gate", "claude-code", event=json.dumps({**event, "tool_input": {"command": line}}))


def beside_a_query(project: str, line: str) -> str:
    """The two take turns, so that a busy machine slows both."""
    query = partial(run, project, "query", "true")
    pairs = [(seconds(partial(hook, project, -1, line)), seconds(query)) for _ in range(41)]
    own, other = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
    return f"{own:.0f} ms ({own / other:.2f}×)"


def main() -> None:
    rows, made = [], 0
    with tempfile.TemporaryDirectory() as project:
        run(project, "init")
        run(project, "setup", "claude-code", "--gate", "--command", "hornbox")
        shutil.copy(REPOSITORY / "examples/gate/coding.pl", Path(project, ".hornbox/memories/gate/knowledge.pl"))
        for count in [0, 500, 5000]:
            for number in range(made, count):
                hook(project, number, EVERYDAY[number % len(EVERYDAY)])
            made = count
            rows.append([f"{count:,}", *(beside_a_query(project, line) for line in TIMED)])
    print_table(["Earlier calls", *(f"`{line}`" for line in TIMED)], rows)


if __name__ == "__main__":
    main()
