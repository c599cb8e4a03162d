"""Offers the tools of real MCP servers in each format, and judges the requests by the vendors' types.

`.ci/vendor-types` installs the servers in the folder that MCP_SERVERS names. They are only asked for their tools.
"""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import ollama
from test_pairs import History
from vendor_types import CHECKS

FOLDER = Path(os.environ["MCP_SERVERS"]).resolve()
SERVERS = [
    ["node_modules/.bin/mcp-server-everything", "stdio"],
    ["node_modules/.bin/mcp-server-filesystem", "."],
    ["node_modules/.bin/mcp-server-memory"],
    ["node_modules/.bin/mcp-server-sequential-thinking"],
    ["python/bin/mcp-server-git"],
    ["python/bin/mcp-server-time"],
]
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def tools_of(program, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with tempfile.TemporaryDirectory() as home:
        bare = {"PATH": os.environ["PATH"], "HOME": home}
        with subprocess.Popen([FOLDER / program, *arguments], env=bare, cwd=home, **pipes) as server:

            def send(**message):
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

            def result():
                return next(it["result"] for it in map(json.loads, server.stdout) if "result" in it)

            try:
                send(id=1, method="initialize", params=HELLO)
                result()
                send(method="notifications/initialized")
                send(id=2, method="tools/list")
                return result()["tools"]
            finally:
                server.kill()


class RealSchemaTest(unittest.TestCase):
    def test_every_tool_is_offered_in_every_format(self):
        for command in SERVERS:
            history, tools = History(), tools_of(*command)
            self.assertTrue(tools, command)
            for tool in tools:
                history.call("add_tool", tool["name"].encode(), b"A tool", json.dumps(tool["inputSchema"]).encode())
            for target, check in CHECKS.items():
                with self.subTest(server=command[0], target=target):
                    request = history.request(target)
                    self.assertEqual(json.dumps(request).count('"A tool'), len(tools))
                    if target == "ollama":
                        # Its types name only a few keywords, and let the others pass.
                        for tool in request.pop("tools"):
                            ollama.Tool.model_validate(tool)
                    check(request)


if __name__ == "__main__":
    unittest.main()
