"""A Hornbox that serves HTTP on loopback, and a minimal MCP client for it."""

import http.client
import json
import os
import subprocess
import time
from pathlib import Path

from client import HORNBOX, Caller, Json

PROTOCOL = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": PROTOCOL,
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": {"name": "bench", "version": "1"},
}


class HttpServer:
    def __init__(self, project: str | Path, *flags: str, env: dict[str, str] | None = None) -> None:
        argv = [HORNBOX, "serve", "--dir", str(project), "--http", "127.0.0.1:0", *flags]
        # A file, since each dropped connection is logged and the server would wait on a full pipe.
        self.log = Path(project, f"{time.monotonic_ns()}.log")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(argv, stderr=log, env={**os.environ, **(env or {})})
        while "/mcp\n" not in (text := self.log.read_text()):
            assert self.process.poll() is None, text
            time.sleep(0.005)
        self.address = text.partition("/mcp\n")[0].rpartition("/")[2]

    def __enter__(self) -> "HttpServer":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.process.terminate()
        assert self.process.wait() == 0 or failure, self.log.read_text()

    def kill(self) -> None:
        assert self.process.poll() is None, f"It had ended by itself: {self.log.read_text()}"
        self.process.kill()
        self.process.wait()


class HttpClient(Caller):
    def __init__(self, address: str, token: str | None = None, *, keep_alive: bool = False) -> None:
        self.connection = http.client.HTTPConnection(address, timeout=60)
        self.authorization = {"Authorization": f"Bearer {token}"} if token else {}
        self.keep_alive = keep_alive

    def send(self, tool: str, arguments: Json) -> None:
        params = {"name": tool, "arguments": arguments, "_meta": META}
        headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": PROTOCOL,
            "Mcp-Method": "tools/call",
            "Mcp-Name": tool,
        }
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        self.connection.request("POST", "/mcp", body, headers | self.authorization)

    def receive(self) -> str:
        response = self.connection.getresponse()
        text = response.read().decode()
        assert response.status == 200, (response.status, text)
        return text

    def result_of(self, tool: str, arguments: Json) -> Json:
        try:
            self.send(tool, arguments)
            text = self.receive()
        finally:
            if not self.keep_alive:
                self.connection.close()
        message = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
        assert "result" in message, message
        result: Json = message["result"]
        return result

    def attempt(self, tool: str, /, **arguments: object) -> Json:
        """As `call`, but an error is a reply like any other."""
        reply: Json = self.result_of(tool, arguments)["structuredContent"]
        return reply
