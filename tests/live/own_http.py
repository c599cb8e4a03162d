"""Takes the example that brings its own HTTP through tool loops and failures on llama-server."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from servers import CONTEXT_TOKENS, expect

ROUTES = {"openai": "/v1/chat/completions", "anthropic": "/v1/messages", "responses": "/v1/responses"}
SCHEMA = {
    "type": "object",
    "properties": {"symbol": {"enum": ["ACME", "ZETA"]}, "is_cheap": {"type": "boolean"}},
    "required": ["symbol", "is_cheap"],
    "additionalProperties": False,
}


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


def check(folder: Path, port: int) -> None:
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
