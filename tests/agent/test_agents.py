"""The example agents, against a server on loopback. EXAMPLES names the folder that holds them."""

import json
import os
import subprocess
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import replies

BIN = Path(os.environ["EXAMPLES"])
KEY = "synthetic-key"
RESULT = "EXRB costs $48.20"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.requests.append((self.headers, body))
        reply = self.server.replies.pop(0)
        status, reply = reply if isinstance(reply, tuple) else (200, reply)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


def run(program, arguments, script, **settings):
    """Gives the finished process, and the headers and body of each request that it made."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies = [], list(script)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("AGENT_")}
        environment.update(settings, AGENT_KEY=KEY, no_proxy="127.0.0.1")
        command = [BIN / program, f"http://127.0.0.1:{server.server_port}/", *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", timeout=60, check=False)
        server.shutdown()
    return done, server.requests


def a_loop(dialect):
    return [replies.WRITERS[dialect]("Looking.", True), replies.WRITERS[dialect]("It is $48.20.", False)]


class AgentTest(unittest.TestCase):
    def test_runs_a_loop_in_every_dialect(self):
        key_headers = {"anthropic": ("x-api-key", KEY), "gemini": ("x-goog-api-key", KEY)}
        for dialect in replies.WRITERS:
            with self.subTest(dialect):
                done, requests = run("agent", [dialect, "example", "How much?"], a_loop(dialect))
                self.assertEqual((done.returncode, done.stderr, len(requests)), (0, "", 2))
                self.assertRegex(
                    done.stdout, r"\ALooking\.\n\[get_quote \{.*\}: EXRB costs \$48\.20\]\nIt is \$48\.20\.\n\Z"
                )
                headers, second = requests[1]
                name, value = key_headers.get(dialect, ("Authorization", f"Bearer {KEY}"))
                self.assertEqual(headers[name], value)
                for part in ["How much?", "multiply", "Looking.", replies.must_go_back(dialect), RESULT]:
                    self.assertIn(part, second)

    def test_writes_the_second_request_in_full(self):
        done, requests = run("agent", ["openai", 'a"b', "How much?"], a_loop("openai"))
        self.assertEqual((done.returncode, requests[1][0]["Authorization"]), (0, f"Bearer {KEY}"))
        second = json.loads(requests[1][1])
        question, turn, result = second["messages"]
        self.assertEqual((second["model"], question), ('a"b', {"role": "user", "content": "How much?"}))
        self.assertEqual(turn["reasoning_content"], replies.reasoning("openai"))
        self.assertEqual(json.loads(turn["tool_calls"][0]["function"]["arguments"]), replies.ARGUMENTS)
        self.assertEqual(result, {"role": "tool", "tool_call_id": replies.CALL_ID, "content": RESULT})

    def test_multiplies_and_tells_the_model_of_wrong_arguments(self):
        calls = [replies.openai("", True, "multiply", {"a": a, "b": 48.2}) for a in [12, "twelve"]]
        _, requests = run("agent", ["openai", "example"], [*calls, replies.openai("Done.", False)])
        results = [message["content"] for message in json.loads(requests[2][1])["messages"][2::2]]
        self.assertEqual(results, ["578.4", "Error: no such tool, or wrong arguments"])

    def test_keeps_a_chat_across_a_change_of_api(self):
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/chat.json"
            run("agent", ["anthropic", "example", "First?"], a_loop("anthropic"), AGENT_HISTORY=path)
            done, requests = run("agent", ["gemini", "example", "Next?"], a_loop("gemini")[1:], AGENT_HISTORY=path)
        roles = [content["role"] for content in json.loads(requests[0][1])["contents"]]
        self.assertEqual((done.returncode, roles), (0, ["user", "model", "user", "model", "user"]))
        self.assertNotIn(replies.signature("anthropic"), requests[0][1])

    def test_runs_no_tool_of_a_reply_that_is_not_whole(self):
        whole = replies.openai("Looking.", True)
        for reply, cause in [
            (whole[: whole.rindex(b"data: {")], "no whole"),
            (b"data: {broken\n\n" + whole, "not JSON"),
            ((401, b'{"error":{"message":"wrong key"}}'), "wrong key"),
        ]:
            with self.subTest(cause):
                done, requests = run("agent", ["openai", "example"], [reply])
                self.assertEqual((done.returncode, len(requests), RESULT in done.stdout), (1, 1, False))
                self.assertIn(cause, done.stderr)

    def test_says_when_tokens_ran_out_or_the_calls_never_end(self):
        for script, cause in [
            ([replies.openai("It is", False, finish_reason="length")], "ended early"),
            ([replies.openai("", True)] * 10, "keeps calling"),
        ]:
            done, _ = run("agent", ["openai", "example"], script)
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stderr)

    def test_does_not_take_an_interrupt_for_an_answer(self):
        outcome = {"type": "interrupt", "interrupts": [{"id": "q", "reason": "confirm"}]}
        reply = replies.sse({"type": "RUN_STARTED"}, {"type": "RUN_FINISHED", "outcome": outcome})
        done, _ = run("agent", ["ag-ui", "example"], [reply])
        self.assertEqual((done.returncode, done.stderr), (1, "stopped: the run waits for a person's answer\n"))

    def test_keeps_control_characters_from_the_terminal(self):
        text = "a\x1b[2J\x9b\x07\xa3"
        script = [replies.openai(text, True, arguments={"symbol": text}), replies.openai("", False)]
        done, _ = run("agent", ["openai", "example"], script)
        self.assertEqual(done.stdout.count("a[2J\xa3"), 2)
        self.assertNotRegex(done.stdout, "[\x1b\x9b\x07]")


if __name__ == "__main__":
    unittest.main()
