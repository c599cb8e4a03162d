"""Runs real coding agents on the gateway example, in front of a scripted provider of Anthropic's format.

usage: coding_agents.py FOLDER [NAME...]    `.ci/live` starts it in a network namespace that has only loopback.
"""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "agent"))
from replies import sse
from upstream import gateway, say_and_stall

LIVE = Path(sys.argv[1])
MODULES = LIVE / "agents/node_modules"
MCP_SERVER = [LIVE / "python/bin/python", Path(__file__).resolve().with_name("mcp_server.py"), "new"]


def reply(block, delta, reason):
    return sse(
        {"type": "message_start", "message": {"usage": {"input_tokens": 900}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 9}},
        {"type": "message_stop"},
    )


def says(text):
    return 200, reply({"type": "text", "text": ""}, {"type": "text_delta", "text": text}, "end_turn")


def calls(name, arguments):
    block = {"type": "tool_use", "id": f"call_{time.monotonic_ns()}", "name": name, "input": {}}
    return 200, reply(block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use")


def play_model(folder, is_sandboxed, request, handler):
    """It does what the last `DO` of the chat says."""
    chat, tools = json.dumps(request["messages"]), [tool["name"] for tool in request.get("tools", [])]
    if not tools or "DO " not in chat:
        return says("A title")
    verb, name = re.findall(r"DO (\w+) ?([\w.]*)", chat)[-1]
    if "tool_result" in chat.rsplit("DO ", 1)[1]:
        return says("The tool said: " + json.dumps(request["messages"][-1]["content"][0]["content"]))
    if verb == "stall":
        return say_and_stall(handler, says("Low tide\n")[1].split(b'data: {"type": "content_block_stop')[0])
    if verb == "refuse":
        return 401, b'{"type":"error","error":{"type":"authentication_error","message":"invalid x-api-key"}}'
    if verb == "recall":
        return says("I remember." if "approved.txt" in chat else "I have forgotten.")
    if verb == "quote":
        return calls(next(tool for tool in tools if "get_quote" in tool), {"symbol": "EXRB"})
    path = str(folder / name)
    escalation = {"sandbox_permissions": "require_escalated", "justification": "To write"} if is_sandboxed else {}
    writers = {
        "exec_command": {"cmd": f"echo tide | tee {path}", **escalation},
        "write_file": {"file_path": path, "content": "tide"},
        "write": {"filePath": path, "content": "tide"},
    }
    return next(calls(tool, arguments) for tool, arguments in writers.items() if tool in tools)


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


def set_up_codex(home, url, policy, sandbox):
    provider = f'name = "gateway"\nbase_url = "{url}/v1"\nenv_key = "CODEX_API_KEY"\nwire_api = "responses"\nrequest_max_retries = 0\nstream_max_retries = 0'
    top = f'model = "m"\nmodel_provider = "gateway"\napproval_policy = "{policy}"\nsandbox_mode = "{sandbox}"'
    write(home / ".codex/config.toml", f"{top}\n[analytics]\nenabled = false\n[model_providers.gateway]\n{provider}\n")
    return {"CODEX_API_KEY": "made-up-key"}


def host(variables, sign_in, *command):
    subprocess.run(
        [LIVE / "editor", "acp", sign_in, *MCP_SERVER, "--", *command], env=variables, timeout=300, check=True
    )


def codex_exec(home, url, variables):
    variables |= set_up_codex(home, url, "never", "danger-full-access")

    def answer_to(*words):
        command = [MODULES / ".bin/codex", "exec", "--json", "--skip-git-repo-check", *words]
        stream = subprocess.run(
            command, env=variables, stdin=subprocess.DEVNULL, capture_output=True, timeout=120, check=False
        )
        return subprocess.check_output([LIVE / "editor", "codex"], input=stream.stdout).decode()

    answers = [answer_to("DO write approved.txt"), answer_to("resume", "--last", "DO recall"), answer_to("DO refuse")]
    assert "tide" in answers[0] and answers[1:] == ["I remember.", "auth"], answers
    assert Path("approved.txt").read_text() == "tide\n"


def codex_acp(home, url, variables):
    # It has modes only if its settings are those of one.
    host(variables | set_up_codex(home, url, "on-request", "read-only"), "codex-api-key", MODULES / ".bin/codex-acp")


def gemini(home, url, variables):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    write(home / ".gemini/settings.json", json.dumps(settings))
    variables |= {"GEMINI_API_KEY": "made-up-key", "GOOGLE_GEMINI_BASE_URL": url}
    host(variables, "gemini-api-key", MODULES / ".bin/gemini", "--acp", "-m", "gemini-2.5-flash")


def opencode(_, url, variables):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": url + "/v1", "apiKey": "made-up-key"},
        "models": {"m": {}},
    }
    settings = {
        "provider": {"gateway": provider},
        "model": "gateway/m",
        "permission": {"edit": "ask"},
        "autoupdate": False,
    }
    variables |= {f"OPENCODE_DISABLE_{name}": "1" for name in ("MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")}
    host(
        variables | {"OPENCODE_CONFIG_CONTENT": json.dumps(settings)},
        "",
        MODULES / "opencode-linux-x64-baseline/bin/opencode",
        "acp",
    )


def processes_in(folder):
    def is_inside(process):
        try:
            return (process / "cwd").readlink() == folder and process.name != str(os.getpid())
        except OSError:
            return False

    return [process.name for process in Path("/proc").glob("[0-9]*") if is_inside(process)]


def check(agent):
    print(f"== {agent.__name__}", flush=True)
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
        with gateway(
            LIVE / "gateway", "anthropic", lambda *asked: play_model(Path(folder), agent is codex_acp, *asked)
        ) as url:
            os.chdir(folder)
            agent(Path(home), url, {"PATH": os.environ["PATH"], "HOME": home})
            os.chdir(LIVE)
        deadline = time.monotonic() + 10
        while left := processes_in(Path(folder)):
            assert time.monotonic() < deadline, f"these processes were left behind: {left}"
            time.sleep(0.1)


if __name__ == "__main__":
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("these agents call home, so they run only where there is nothing but loopback")
    for each in (codex_exec, codex_acp, gemini, opencode):
        if each.__name__ in sys.argv[2:] or not sys.argv[2:]:
            check(each)
