"""Stores for the benchmarks of teams, in the throwaway PostgreSQL that `.ci/with-postgres` starts."""

import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

from client import HORNBOX, Server, hornbox
from http_client import HttpServer


def setting(name: str) -> str:
    return os.environ.get(f"HORNBOX_TEST_{name}") or sys.exit("Run this under .ci/with-postgres.")


def output_of(argv: list[str], env: dict[str, str] | None = None) -> str:
    ended = subprocess.run(argv, capture_output=True, text=True, env={**os.environ, **(env or {})})
    assert ended.returncode == 0, ended.stderr
    return ended.stdout.strip()


def sql(statement: str) -> str:
    return output_of(["psql", f"{setting('POSTGRES')}/postgres", "--no-psqlrc", "-At", "-c", statement])


def new_database() -> str:
    name = f"bench_{uuid.uuid4().hex}"
    sql(f"CREATE DATABASE {name}")
    return name


def url(database: str, server: str = "POSTGRES") -> str:
    return f"{setting(server)}/{database}"


class Machine:
    """A project folder and a cache of its own, so that replicas share nothing but their store."""

    def __init__(self, parent: Path, store: str = "") -> None:
        """`store` is a URL, or empty for SQLite."""
        self.project = Path(tempfile.mkdtemp(dir=parent))
        self.engine, self.cache = parent / "engine", self.project.with_suffix(".cache")
        self.env = {"HORNBOX_STORE": store, "HORNBOX_CACHE_DIR": str(self.cache)}
        if not self.engine.exists():
            with tempfile.TemporaryDirectory() as empty:
                env = {"HORNBOX_STORE": "", "HORNBOX_CACHE_DIR": str(self.engine)}
                output_of([HORNBOX, "query", "true", "--dir", empty], env)
        self.keep_only_engine()

    def keep_only_engine(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)
        shutil.copytree(self.engine, self.cache, ignore=shutil.ignore_patterns("*project*"), copy_function=os.link)

    def run(self, *words: str) -> str:
        return output_of([HORNBOX, *words, "--dir", str(self.project)], self.env)

    def writers_token(self, name: str) -> str:
        token = self.run("token", "create", name)
        self.run("grant", name, "*", "write")
        return token

    def serve_stdio(self) -> Server:
        return hornbox(self.project, env=self.env)

    def serve_http(self) -> HttpServer:
        return HttpServer(self.project, env=self.env)
