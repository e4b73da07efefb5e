"""Builds Hornbox, and writes its archives, npm packages, wheels, bundles and registry entry into dist/."""

import argparse
import hashlib
import json
import shutil
import sys
import tempfile
from pathlib import Path

import packages
from notices import notices
from platforms import PLATFORMS
from project import REPOSITORY, VERSION, run

CHECKSUMS = "SHA256SUMS"


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Targets: {', '.join(PLATFORMS)}")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="this machine's, unless given")
    parser.add_argument("--binary", type=Path, help="package this binary of one target, and build nothing")
    parser.add_argument("--out", type=Path, default=REPOSITORY / "dist", help="another folder than dist/")
    parser.add_argument("--namespace", default="com.example", help="yours in the MCP registry, such as io.github.NAME")
    chosen = parser.parse_args()
    chosen.targets = chosen.targets or [run("rustc", "--print", "host-tuple").strip()]
    if unknown := set(chosen.targets) - set(PLATFORMS):
        parser.error(f"{', '.join(unknown)} is not one of {', '.join(PLATFORMS)}")
    if chosen.binary and len(chosen.targets) > 1:
        parser.error("--binary is of one target")
    return chosen


def build(target: str) -> Path:
    if sys.platform == "linux":
        run("bash", "packaging/cargo-for", target, "build", "--release")
    else:
        run("cargo", "build", "--locked", "--release", "--target", target)
    built = json.loads(run("cargo", "metadata", "--no-deps", "--format-version=1"))["target_directory"]
    return Path(built, target, "release", PLATFORMS[target].binary)


def package(target: str, binary: Path, server_name: str, dist: Path) -> None:
    platform = PLATFORMS[target]
    with tempfile.TemporaryDirectory() as scratch:
        contents = Path(scratch, f"hornbox-{VERSION}-{platform.name}")
        contents.mkdir()
        shutil.copy(binary, contents / platform.binary)
        shutil.copy(REPOSITORY / "LICENSE", contents)
        (contents / "THIRD-PARTY-NOTICES.md").write_text(notices(target, Path(scratch)), encoding="utf-8")
        packages.archive(platform, contents, dist)
        packages.npm_binary(platform, contents, dist)
        packages.wheel(platform, contents, server_name, dist)
        packages.bundle(platform, contents, dist)


def main() -> None:
    chosen = options()
    dist, server_name = chosen.out.resolve(), f"{chosen.namespace}/hornbox"
    dist.mkdir(parents=True, exist_ok=True)
    for target in chosen.targets:
        package(target, chosen.binary or build(target), server_name, dist)
    with tempfile.TemporaryDirectory() as scratch:
        packages.npm_launcher(server_name, Path(scratch), dist)
    packages.registry_entry(server_name, dist)
    files = sorted(file for file in dist.iterdir() if file.name != CHECKSUMS)
    sums = "".join(f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
    (dist / CHECKSUMS).write_bytes(sums.encode())
    for file in files:
        print(f"{file.stat().st_size / 1e6:6.1f} MB  {file.name}")
