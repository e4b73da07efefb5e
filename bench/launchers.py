"""The cost of a start and of a call under npx and uvx. Usage: launchers.py DIST, which `packaging/release` wrote."""

import sys
import tempfile
from pathlib import Path

from client import HORNBOX, Server, median_ms, print_table


def measure(name: str, launcher: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as project:
        command = [*launcher, "serve", "--dir", project]

        def start() -> None:
            with Server(command) as server:
                server.prove("true")

        start()
        starting = median_ms(start, 5)
        with Server(command) as server:
            return [name, f"{starting:.0f} ms", f"{median_ms(lambda: server.prove('X = 1'), 2000):.2f} ms"]


def main() -> None:
    dist = Path(sys.argv[1]).resolve()
    tarballs = [f"--package={tarball}" for tarball in dist.glob("*.tgz")]
    launchers = {
        "Directly": [HORNBOX],
        "`uvx`": ["uvx", "--quiet", "--no-index", "--find-links", str(dist), "hornbox"],
        "`npx`": ["npx", "--yes", "--offline", *tarballs, "hornbox"],
    }
    print_table(["", "Start, answer and end", "A trivial query"], [measure(*each) for each in launchers.items()])


if __name__ == "__main__":
    main()
