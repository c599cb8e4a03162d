"""Drives the library against real servers and peers. `.ci/live` runs it.

usage: run.py FOLDER, which holds the programs, the model and the servers that the lane has made
"""

import json
import subprocess
import sys
from pathlib import Path

import own_http
from servers import BARE_ENVIRONMENT, HERE, expect, free_port, llama_server, ollama_server, serving


def run(title: str, *command: str | Path) -> None:
    print(f"== {title}", flush=True)
    expect(subprocess.run(command, env=BARE_ENVIRONMENT, timeout=900, check=False).returncode == 0, "it passes")


def check_model_servers(folder: Path) -> None:
    examples = own_http.worked_examples()
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    print("== a question that is asked before llama-server has started", flush=True)
    with subprocess.Popen([folder / "runs", "early", url, examples], env=BARE_ENVIRONMENT) as early:
        try:
            with llama_server(folder, port):
                expect(early.wait(timeout=300) == 0, "it is answered")
                run("runs on llama-server", folder / "runs", "llama.cpp", url, examples)
                run("varied prompts on llama-server", folder / "prompts", "llama.cpp", url, examples)
                own_http.check(folder, port)
                check_ollama(folder, url, examples)
        finally:
            early.kill()


def check_ollama(folder: Path, llama_url: str, examples: str) -> None:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with ollama_server(folder, port):
        run("a child on a second server", folder / "runs", "delegate", llama_url, examples, url)
        run("runs on Ollama", folder / "runs", "ollama", url, examples)
        run("varied prompts on Ollama", folder / "prompts", "ollama", url, examples)


def check_own_model(folder: Path) -> None:
    print("== llama.cpp in the program's own process", flush=True)
    command: list[str | Path] = [folder / "own_model", folder / "model.gguf", "Look up EXRB."]
    said = subprocess.check_output(command, env=BARE_ENVIRONMENT, timeout=300, text=True)
    print(said)
    expect("costs $48.20]" in said and said.count("48.20") > 1, "it calls its tool, and answers")


def check_mcp_loop(
    folder: Path, title: str, tool: str, arguments: dict[str, str], result: str, *server: str | Path
) -> None:
    """The replay server plays a model that calls the tool, and then answers."""
    call = {"function": {"name": tool, "arguments": arguments}}
    reply = folder / "call.jsonl"
    reply.write_text(json.dumps({"message": {"tool_calls": [call]}, "done": True}))
    model: list[str | Path] = [folder / "lbstream-replay", "--provider", reply, "samples/ollama-answer.jsonl"]
    run(title, *model, "--", folder / "peers", "mcp", result, *server)


def check_peers(folder: Path) -> None:
    python = str(folder / "python/bin/python")
    run("the ACP host", folder / "peers", "acp", python, HERE / "acp_agent.py")

    for era, version in {"new": "2026-07-28", "old": "2025-11-25"}.items():
        server = [python, str(HERE / "mcp_server.py"), era]
        call = ("get_quote", {"symbol": "EXRB"}, f"EXRB costs $48.20, by protocol {version}")
        check_mcp_loop(folder, f"MCP of the {era} era on a pipe", *call, *server)
        port = free_port()
        with serving([*server, str(port)], port, folder / "mcp.log"):
            check_mcp_loop(folder, f"MCP of the {era} era over HTTP", *call, f"http://127.0.0.1:{port}/mcp")

    everything = folder / "npm/node_modules/.bin/mcp-server-everything"
    check_mcp_loop(folder, "server-everything", "echo", {"message": "Hello"}, "Echo: Hello", everything, "stdio")


if __name__ == "__main__":
    check_peers(Path(sys.argv[1]))
    check_own_model(Path(sys.argv[1]))
    check_model_servers(Path(sys.argv[1]))
    print("== passed")
