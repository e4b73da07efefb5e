"""Each kind of package. All of one platform are made from one folder, with its binary and its licences."""

import shutil
import sys
from pathlib import Path

from platforms import PLATFORMS, Platform
from project import DESCRIPTION, LICENSE, REPOSITORY, VERSION, run, write_json

FOLDER_HELP = "The folder whose files Hornbox may load. Its memories are kept there, in .hornbox."
SUMMARY = f"# Hornbox\n\n{DESCRIPTION}.\n\n`hornbox serve --dir FOLDER` runs the server; see `hornbox --help`.\n"


def copied(contents: Path, kind: str) -> Path:
    return Path(shutil.copytree(contents, contents.with_name(kind)))


def archive(platform: Platform, contents: Path, dist: Path) -> None:
    kind = "zip" if platform.system == "win32" else "gztar"
    shutil.make_archive(str(dist / contents.name), kind, contents.parent, contents.name)


def npm_pack(folder: Path, fields: dict[str, object], dist: Path) -> None:
    write_json(folder / "package.json", {**fields, "version": VERSION, "license": LICENSE})
    run("npm", "pack", "--loglevel=error", "--pack-destination", dist, folder)


def npm_binary(platform: Platform, contents: Path, dist: Path) -> None:
    fields: dict[str, object] = {
        "name": f"hornbox-{platform.name}",
        "description": f"The binary of the package hornbox, for {platform.name}",
        "os": [platform.system],
        "cpu": [platform.processor],
        "preferUnplugged": True,
    }
    npm_pack(copied(contents, "npm"), fields | ({"libc": ["glibc"]} if platform.system == "linux" else {}), dist)


def npm_launcher(server_name: str, scratch: Path, dist: Path) -> None:
    for file in ["packaging/launcher.mjs", "LICENSE"]:
        shutil.copy(REPOSITORY / file, scratch)
    (scratch / "README.md").write_text(SUMMARY)
    fields: dict[str, object] = {
        "name": "hornbox",
        "description": DESCRIPTION,
        "mcpName": server_name,
        "bin": {"hornbox": "launcher.mjs"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"hornbox-{platform.name}": VERSION for platform in PLATFORMS.values()},
    }
    npm_pack(scratch, fields, dist)


def wheel(platform: Platform, contents: Path, server_name: str, dist: Path) -> None:
    """The binary itself is the wheel's script, so no Python runs in front of it."""
    root = contents.with_name("wheel")
    information, scripts = root / f"hornbox-{VERSION}.dist-info", root / f"hornbox-{VERSION}.data/scripts"
    shutil.copytree(contents, information / "licenses")
    scripts.mkdir(parents=True)
    shutil.move(information / "licenses" / platform.binary, scripts)
    licences = "".join(f"License-File: {file.name}\n" for file in sorted((information / "licenses").iterdir()))
    (information / "METADATA").write_text(
        f"Metadata-Version: 2.4\nName: hornbox\nVersion: {VERSION}\nSummary: {DESCRIPTION}\n"
        f"License-Expression: {LICENSE}\n{licences}Description-Content-Type: text/markdown\n\n"
        f"{SUMMARY}\n<!-- mcp-name: {server_name} -->\n"
    )
    (information / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: hornbox\nRoot-Is-Purelib: false\nTag: py3-none-{platform.wheel_tag}\n"
    )
    run(sys.executable, "-m", "wheel", "pack", "--dest-dir", dist, root)


def bundle(platform: Platform, contents: Path, dist: Path) -> None:
    folder = copied(contents, "bundle")
    words = [f"${{__dirname}}/{platform.binary}", "serve", "--dir", "${user_config.project}"]
    if platform.system != "win32":
        # Claude Desktop may unpack the binary without its execute bit.
        words = ["/bin/sh", "-c", 'test -x "$0" || chmod +x "$0"; exec "$0" "$@"', *words]
    start = {"command": words[0], "args": words[1:]}
    project = {"type": "directory", "title": "Project folder", "description": FOLDER_HELP, "required": True}
    manifest = {
        "manifest_version": "0.3",
        "name": "hornbox",
        "display_name": "Hornbox",
        "version": VERSION,
        "description": DESCRIPTION,
        "author": {"name": "The Hornbox project"},
        "license": LICENSE,
        "server": {"type": "binary", "entry_point": platform.binary, "mcp_config": start},
        "user_config": {"project": project},
        "tools_generated": True,
        "compatibility": {"platforms": [platform.system]},
    }
    write_json(folder / "manifest.json", manifest)
    run("npx", "--no-install", "mcpb", "pack", folder, dist / f"{contents.name}.mcpb")


def registry_entry(server_name: str, dist: Path) -> None:
    arguments = [
        {"type": "positional", "value": "serve"},
        {"type": "named", "name": "--dir", "description": FOLDER_HELP, "format": "filepath", "isRequired": True},
    ]
    common = {
        "identifier": "hornbox",
        "version": VERSION,
        "transport": {"type": "stdio"},
        "packageArguments": arguments,
    }
    entry = {
        "$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
        "name": server_name,
        "title": "Hornbox",
        "description": DESCRIPTION,
        "version": VERSION,
        "packages": [
            {"registryType": kind, "runtimeHint": runner, **common}
            for kind, runner in [("npm", "npx"), ("pypi", "uvx")]
        ],
    }
    write_json(dist / "server.json", entry)
