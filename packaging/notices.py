"""The licences of all that a binary contains, as one text."""

import json
import tarfile
from collections import defaultdict
from pathlib import Path

from project import REPOSITORY, run

LICENCE_FILES = ("licen", "copying", "copyright", "notice", "unlicense")


def engine_licence(scratch: Path) -> str:
    version = json.loads((REPOSITORY / "wasm/swipl-wasm.json").read_text())["version"]
    name = run("npm", "pack", "--loglevel=error", "--pack-destination", scratch, f"swipl-wasm@{version}").strip()
    with tarfile.open(scratch / name) as package:
        licence = package.extractfile("package/LICENSE.txt")
        assert licence
        return licence.read().decode()


def notices(target: str, scratch: Path) -> str:
    tree = run("cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--target", target)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()[1:]}
    metadata = json.loads(run("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", target))
    users: dict[str, list[str]] = defaultdict(list, {engine_licence(scratch): ["swipl-wasm"]})
    for crate in metadata["packages"]:
        if (crate["name"], f"v{crate['version']}") in linked:
            files = sorted(Path(crate["manifest_path"]).parent.iterdir())
            files = [file for file in files if file.is_file() and file.name.lower().startswith(LICENCE_FILES)]
            texts = [file.read_text(encoding="utf-8", errors="replace").strip() for file in files]
            for text in texts or [f"Its package has no licence file, and names this licence: {crate['license']}"]:
                users[text].append(f"{crate['name']} {crate['version']}")
    sections = [f"## {', '.join(names)}\n\n````text\n{text}\n````\n" for text, names in users.items()]
    return "\n".join([(REPOSITORY / "THIRD-PARTY-NOTICES.md").read_text(encoding="utf-8"), *sections])
