"""The programs of programs/ through `query`, beside native swipl and beside swipl-wasm under Node.

Usage: engine.py PACKAGE [ROUNDS]. PACKAGE is the folder of the unpacked swipl-wasm. Each engine times the goal
itself, so starting and loading are left out, and all must give the same result.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from client import Server, hornbox, print_table

HERE = Path(__file__).resolve().parent
GOAL = (
    'get_time(_Start), once(run(_Result)), get_time(_End), _Time is _End - _Start, format("~w ~q~n", [_Time, _Result])'
)
# A heading, the engine, and the native run that it is divided by.
COLUMNS = [
    ("As shipped", "shipped", "native"),
    ("Both optimised", "shipped", "native -O"),
    ("Under Node", "node", "native"),
]


def printed(*argv: str | Path) -> str:
    return subprocess.run(argv, check=True, capture_output=True, text=True).stdout


def one_round(server: Server, package: str, file: Path) -> dict[str, float]:
    program = file.read_text()
    outputs = {
        "native": printed("swipl", "-g", GOAL, "-t", "halt", file),
        "shipped": server.prove(GOAL, program=program)["output"],
        "native -O": printed("swipl", "-O", "-g", GOAL, "-t", "halt", file),
        "node": printed("node", HERE / "in_node.mjs", package, program, GOAL),
    }
    assert len({output.split(" ", 1)[1] for output in outputs.values()}) == 1, (file, outputs)
    return {engine: float(output.split()[0]) for engine, output in outputs.items()}


def main(package: str, rounds: int) -> None:
    files = sorted((HERE / "programs").glob("*.pl"))
    with tempfile.TemporaryDirectory() as project, hornbox(project) as server:
        times = [[one_round(server, package, file) for file in files] for _ in range(rounds)]
    rows, all_ratios = [], []
    for file, runs in zip(files, zip(*times, strict=True), strict=True):
        ratios = [statistics.median(run[engine] / run[base] for run in runs) for _, engine, base in COLUMNS]
        native = statistics.median(run["native"] for run in runs)
        rows.append([f"`{file.stem}`", f"{1000 * native:.0f} ms", *(f"{ratio:.2f}" for ratio in ratios)])
        all_ratios.append(ratios)
    means = [f"**{statistics.geometric_mean(column):.2f}**" for column in zip(*all_ratios, strict=True)]
    print(printed("swipl", "--version"))
    print_table(["Program", "Native", *(heading for heading, *_ in COLUMNS)], [*rows, ["Geometric mean", "", *means]])


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 7)
