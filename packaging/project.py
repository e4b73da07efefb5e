"""What the packages say of the project, and how their tools are run."""

import json
import shutil
import subprocess
import tomllib
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
MANIFEST = tomllib.loads((REPOSITORY / "Cargo.toml").read_text(encoding="utf-8"))["package"]
VERSION: str = MANIFEST["version"]
DESCRIPTION: str = MANIFEST["description"]
LICENSE: str = MANIFEST["license"]


def run(program: str, *words: str | Path) -> str:
    # On Windows, `npm` is found only by its whole name.
    command = [shutil.which(program) or program, *words]
    return subprocess.run(command, cwd=REPOSITORY, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")
