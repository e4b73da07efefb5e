"""The packages in HORNBOX_DIST, as people install them: with no Rust on the PATH, and no registry."""

import asyncio
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

DIST = Path(os.environ["HORNBOX_DIST"]).resolve()
PATH = os.pathsep.join(folder for folder in os.get_exec_path() if not shutil.which("cargo", path=folder))


def launchers() -> list[list[str]]:
    npx, uvx = (str(shutil.which(name, path=PATH)) for name in ["npx", "uvx"])
    tarballs = [f"--package={tarball}" for tarball in DIST.glob("*.tgz")]
    return [
        [npx, "--yes", "--offline", "--ignore-scripts", *tarballs, "hornbox"],
        [uvx, "--quiet", "--no-index", "--python", sys.executable, "--find-links", str(DIST), "hornbox"],
    ]


class Packages(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        caches = {"npm_config_cache": str(self.folder / "npm"), "UV_CACHE_DIR": str(self.folder / "uv")}
        self.env = {**os.environ, **caches, "PATH": PATH}

    async def answer(self, command: list[str]) -> object:
        server = StdioServerParameters(command=command[0], args=command[1:], env=self.env, cwd=self.folder)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            result = await session.call_tool("query", {"goal": "X is 6 * 7"})
            return result.model_dump(by_alias=True)["structuredContent"]["answers"]

    def start(self, command: list[str]) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, env=self.env, cwd=self.folder
        )
        return self.enterContext(process)

    def test_each_launcher_answers_a_client(self) -> None:
        for launcher in launchers():
            self.assertEqual(asyncio.run(self.answer([*launcher, "serve", "--dir", "."])), [{"X": "42"}], launcher)

    def test_the_end_of_input_and_the_exit_code_pass_through(self) -> None:
        for launcher in launchers():
            for words, code in [(["serve"], 0), (["query", "fail"], 1)]:
                process = self.start([*launcher, *words, "--dir", "."])
                process.communicate(timeout=120)
                self.assertEqual(process.returncode, code, launcher)

    @unittest.skipIf(os.name == "nt", "Windows has no signal that one process can send another")
    def test_a_signal_reaches_the_server(self) -> None:
        for launcher in launchers():
            process = self.start([*launcher, "serve", "--dir", ".", "--http", "127.0.0.1:0"])
            assert process.stderr
            self.assertTrue(any(line.startswith("Serving") for line in process.stderr))
            process.send_signal(signal.SIGTERM)
            # This returns only once the server too has let go of the pipe.
            process.communicate(timeout=30)
            self.assertIn(process.returncode, [0, -signal.SIGTERM], launcher)

    def test_the_bundle_starts_the_server_in_the_chosen_folder(self) -> None:
        [bundle] = DIST.glob("*.mcpb")
        with zipfile.ZipFile(bundle) as files:
            # This drops the execute bit, as Claude Desktop may.
            files.extractall(self.folder)
        self.assertIn("Apache License", (self.folder / "THIRD-PARTY-NOTICES.md").read_text(encoding="utf-8"))
        start = json.loads((self.folder / "manifest.json").read_text())["server"]["mcp_config"]
        command = [start["command"], *start["args"]]
        for variable in ["${__dirname}", "${user_config.project}"]:
            command = [word.replace(variable, str(self.folder)) for word in command]
        self.assertEqual(asyncio.run(self.answer(command)), [{"X": "42"}])

    def test_each_file_has_its_checksum(self) -> None:
        listed = dict(line.split()[::-1] for line in (DIST / "SHA256SUMS").read_text().splitlines())
        files = [file for file in DIST.iterdir() if file.name != "SHA256SUMS"]
        self.assertEqual(listed, {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files})


if __name__ == "__main__":
    unittest.main()
