"""A minimal MCP client over stdio, and the helpers that the benchmarks share."""

import json
import os
import statistics
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parent.parent
HORNBOX = os.environ.get("HORNBOX", str(REPOSITORY / "target/release/hornbox"))

Json = dict[str, Any]


class Caller(ABC):
    @abstractmethod
    def result_of(self, tool: str, arguments: Json) -> Json: ...

    def call(self, tool: str, /, **arguments: object) -> Json:
        result = self.result_of(tool, arguments)
        assert not result.get("isError"), result
        reply: Json = result.get("structuredContent") or json.loads(result["content"][0]["text"])
        return reply

    def prove(self, goal: str, **arguments: object) -> Json:
        reply = self.call("query", goal=goal, **arguments)
        assert reply["status"] == "true", reply
        return reply


class Server(Caller):
    def __init__(self, argv: list[str], env: dict[str, str] | None = None) -> None:
        self.process = subprocess.Popen(
            argv,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **(env or {})},
        )
        self.last_id = 0
        client = {"name": "bench", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.write({"method": "notifications/initialized"})

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def write(self, message: Json) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, params: Json) -> Json:
        assert self.process.stdout
        self.last_id += 1
        self.write({"id": self.last_id, "method": method, "params": params})
        while (message := json.loads(self.process.stdout.readline())).get("id") != self.last_id:
            pass
        result: Json = message["result"]
        return result

    def result_of(self, tool: str, arguments: Json) -> Json:
        return self.request("tools/call", {"name": tool, "arguments": arguments})


def hornbox(project: str | Path, *flags: str, env: dict[str, str] | None = None) -> Server:
    return Server([HORNBOX, "serve", "--dir", str(project), *flags], env)


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def median_ms(action: Callable[[], object], times: int) -> float:
    return 1000 * statistics.median(seconds(action) for _ in range(times))


def resident_mb(pid: int, field: str = "VmRSS") -> float:
    """Linux only. `VmHWM` is the peak."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
