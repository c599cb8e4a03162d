"""Takes the example agent through tool loops and failures on a real llama-server. `.ci/live` runs it.

usage: run.py FOLDER, which holds agent, import_chat, model.gguf and llama/
"""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

ROUTES = {"openai": "/v1/chat/completions", "anthropic": "/v1/messages", "responses": "/v1/responses"}
CONTEXT_TOKENS = 1024
START_SECONDS = 120
SCHEMA = {
    "type": "object",
    "properties": {"symbol": {"enum": ["ACME", "ZETA"]}, "is_cheap": {"type": "boolean"}},
    "required": ["symbol", "is_cheap"],
    "additionalProperties": False,
}


def is_ready(port: int) -> bool:
    with suppress(ConnectionError):
        connection = HTTPConnection("127.0.0.1", port, timeout=START_SECONDS)
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


@contextmanager
def llama_server(folder: Path) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [str(folder / "llama/bin/llama-server"), "--model", str(folder / "model.gguf")]
    command += ["--jinja", "--chat-template-file", str(Path(__file__).with_name("chat.jinja"))]
    command += f"--host 127.0.0.1 --port {port} --ctx-size {CONTEXT_TOKENS} --n-predict 100".split()
    command += ["--threads", "1", "--parallel", "1", "--temp", "0", "--no-webui", "--offline"]
    with (folder / "server.log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_ready(port):
                expect(server.poll() is None and time.monotonic() < deadline, f"the server starts; see {log.name}")
                time.sleep(0.2)
            yield port
        finally:
            server.terminate()


def expect(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED, expected that {claim}")


def worked_examples() -> str:
    """A request to Gemini with synthetic exchanges. So small a model calls a tool only by imitation."""
    contents: list[dict[str, Any]] = []
    for symbol, price in [("ACME", "12.75"), ("ZETA", "301.40"), ("MOON", "7.05")]:
        result = {"name": "get_quote", "response": {"output": f"{symbol} costs ${price}"}}
        contents += [
            {"role": "user", "parts": [{"text": f"Look up {symbol}."}]},
            {"role": "model", "parts": [{"functionCall": {"name": "get_quote", "args": {"symbol": symbol}}}]},
            {"role": "user", "parts": [{"functionResponse": result}]},
            {"role": "model", "parts": [{"text": f"One share of {symbol} is ${price}."}]},
        ]
    return json.dumps({"contents": contents})


class Chat:
    def __init__(self, folder: Path, port: int, title: str) -> None:
        print(f"== {title}")
        self.agent, self.port, self.file = folder / "agent", port, folder / "chat.json"
        self.import_request()

    def import_request(self, schema: str = "") -> None:
        command = [str(self.agent.with_name("import_chat")), worked_examples(), schema]
        self.file.write_bytes(subprocess.check_output(command))

    def ask(self, dialect: str, question: str, settings: str = "") -> tuple[int, str]:
        """Gives the agent's exit status, and all that it printed."""
        done = subprocess.run(
            [self.agent, f"http://127.0.0.1:{self.port}{ROUTES[dialect]}", dialect, "smollm2", question],
            env={"PATH": os.defpath, "AGENT_HISTORY": str(self.file), "AGENT_SETTINGS": settings},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
            check=False,
        )
        print(f"{dialect}> {question[:40]} {settings}".rstrip())
        print(*(f"  {line}" for line in done.stdout.splitlines() if line), f"  exit {done.returncode}", sep="\n")
        return done.returncode, done.stdout

    def look_up(self, dialect: str, symbol: str) -> None:
        status, output = self.ask(dialect, f"Look up {symbol}.")
        _, was_run, answer = output.partition(f"{symbol} costs $48.20]")
        expect(status == 0 and bool(was_run), "the model calls the tool")
        expect("48.20" in answer, "the answer has the price, which only the tool's result held")

    def dialects(self) -> list[str]:
        entries = json.loads(self.file.read_text())["history"]["entries"]
        return [entry["native"]["dialect"] for entry in entries if "native" in entry]


def main(folder: Path) -> None:
    with llama_server(folder) as port:
        for dialect, route in ROUTES.items():
            Chat(folder, port, f"an imported chat goes on with a tool loop on {route}").look_up(dialect, "EXRB")

        chat = Chat(folder, port, "a change of API in mid-chat")
        for dialect, symbol in zip(ROUTES, ["EXRB", "NOVA", "BOLT"], strict=True):
            chat.look_up(dialect, symbol)
        expect(set(chat.dialects()) == set(ROUTES), "one history holds turns of all three")

        chat = Chat(folder, port, "an answer that fits a schema")
        chat.import_request(json.dumps(SCHEMA))
        status, output = chat.ask("openai", "What is the price of ACME?")
        expect(status == 0 and list(json.loads(output)) == ["symbol", "is_cheap"], "the answer fits the schema")

        # The Responses route says `completed` when tokens run out, so only these two can tell.
        chat = Chat(folder, port, "a call that max_tokens cuts")
        for dialect in ["openai", "anthropic"]:
            status, output = chat.ask(dialect, "Look up EXRB.", '{"max_tokens":22}')
            expect(status == 1 and "ended early" in output and "get_quote" not in output, "no tool is run")
        chat.look_up("openai", "EXRB")

        chat = Chat(folder, port, "a prompt that overflows the context")
        for dialect in ROUTES:
            status, output = chat.ask(dialect, "word " * 2 * CONTEXT_TOKENS)
            expect(status == 1 and "context size" in output, "the server's own message is shown")
    print("== passed")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
