"""The examples, run as a user runs them. EXAMPLES names the folder that holds them."""

import json
import os
import pty
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ["EXAMPLES"])
SAMPLE = Path("samples/longbridge.sse").read_bytes()
INTERRUPT = ["samples/longbridge-interrupt.sse", "samples/longbridge-resumed.sse"]
TOOL_LOOP = ["--provider", "samples/ollama.jsonl", "samples/ollama-answer.jsonl"]
MODEL = ["--provider", "ollama", "--model", "m"]
ANSWER = "The shares now trade at 31 times earnings"


def run(program, *arguments, given=b"", env=None):
    done = subprocess.run(
        [BIN / program, *arguments], input=given, capture_output=True, timeout=60, env=env, check=False
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def frame(event, **data):
    return f"data: {json.dumps({'event': event, 'data': data})}\n\n".encode()


def needs(*programs):
    return unittest.skipUnless(all((BIN / program).exists() for program in programs), f"{programs} not built")


def read_until(stream, words):
    seen = b""
    while words.encode() not in seen:
        more = os.read(stream, 4096)
        assert more, f"{words!r} never came: {seen!r}"
        seen += more
    return seen.decode(errors="replace")


class ReplayTest(unittest.TestCase):
    def test_shows_a_run_without_colour_in_a_pipe(self):
        status, out, errors = run("replay", given=SAMPLE)
        self.assertEqual((status, errors), (0, ""))
        for part in ["Thinking: I need", "✓ Quote for EXRB.US  0.04 s", "example.com/news/702", "succeeded in 12.4 s"]:
            self.assertIn(part, out)
        self.assertEqual((out.count(ANSWER), "\x1b" in out, "12345678" in out), (1, False, False))

    def test_shows_a_run_in_colour_on_a_terminal_as_it_arrives(self):
        terminal, its_end = pty.openpty()
        with subprocess.Popen([BIN / "replay"], stdin=subprocess.PIPE, stdout=its_end) as replay:
            replay.stdin.write(SAMPLE[:4000])
            replay.stdin.flush()
            self.assertIn("\x1b[2mI need", read_until(terminal, "I need"))
        self.assertEqual(replay.returncode, 1)

    def test_reads_every_dialect(self):
        for sample in ["talos.jsonl", "rskit.jsonl", "anthropic.sse", "openai.sse"]:
            status, out, _ = run("replay", "--dialect", sample.split(".")[0], f"samples/{sample}")
            self.assertEqual((status, "get_quote" in out), (0, True))
            self.assertEqual(run("replay", f"samples/{sample}"), (0, out, ""))
        self.assertIn("auto, longbridge, talos", run("replay", "--dialect", "odd")[2])

    def test_draws_the_answers_markup_however_it_is_cut(self):
        answer = (
            'A [stock Tesla](TSLA.US) fell[citation 3].\n```vis-chart\n{"a":1}\n```\n<x-widget src="widget://q"/> [cit'
        )
        for size in [1, 7, len(answer)]:
            pieces = [frame("message", text=answer[at : at + size]) for at in range(0, len(answer), size)]
            given = frame("chat_started") + b"".join(pieces) + frame("workflow_finished", status="succeeded")
            for program in ["replay", "summary"]:
                drawn = " ".join(run(program, given=given)[1].split())
                self.assertIn('A Tesla (TSLA.US) fell[3]. Chart: {"a":1} Widget: widget://q [cit', drawn)

    def test_passes_no_control_character(self):
        hostile = SAMPLE.replace(b"EXRB", b"\\u001b[2J\\u009b\\r\\u007f").replace(b"shares", b"\\u001b]0;\\u0007")
        for program, flags in [("replay", []), ("replay", ["--json"]), ("summary", [])]:
            _, out, errors = run(program, *flags, given=hostile + b"data:\x1b\xc2\x9b\n\n")
            self.assertTrue("now trade at 31 times" in out and "[2J" in out and "skipped" in errors, (out, errors))
            self.assertEqual(set(out + errors) & set("\x1b\x9b\r\x7f\x07"), set())

    def test_its_json_lines_read_back_as_the_same_run(self):
        _, lines, _ = run("replay", "--json", given=SAMPLE)
        self.assertEqual(len([json.loads(line) for line in lines.splitlines()]), 45)
        self.assertEqual(run("replay", given=lines.encode()), run("replay", given=SAMPLE))

    def test_exit_status(self):
        failed = SAMPLE.replace(b'"status":"succeeded","elapsed_time":12.4', b'"status":"failed","error":"no quota"')
        for given, expected in [(SAMPLE * 2, 0), (SAMPLE[:-50], 1), (b"", 1), (failed, 1), (failed + SAMPLE, 1)]:
            self.assertEqual([run("replay", *flags, given=given)[0] for flags in ([], ["--json"])], [expected] * 2)
        self.assertIn("no quota", run("replay", given=failed)[1])
        for arguments in [["missing"], ["samples"], ["--dialect", "odd"], ["--odd"]]:
            self.assertEqual(run("replay", *arguments)[0], 2)


class NetworkTest(unittest.TestCase):
    @needs("lbstream-replay", "ask")
    def test_ask(self):
        status, out, _ = run("lbstream-replay", "samples/longbridge.sse", "--", BIN / "ask", "a", "Why?")
        self.assertEqual((status, ANSWER in out, "... Quote" in out), (0, True, True))

    @needs("lbstream-replay", "ask")
    def test_the_proxy_variables_and_the_older_prefix_work(self):
        # Only the proxy is ever asked. It is the server, or else a port where nothing listens.
        settings = (
            "NO_PROXY= no_proxy= LONGBRIDGE_APP_KEY= LONGPORT_APP_KEY=k LONGBRIDGE_HTTP_URL=http://service.invalid"
        )
        for proxy, expected in [("$LONGBRIDGE_HTTP_URL", 0), ("http://127.0.0.1:1", 1)]:
            command = f'env ALL_PROXY= all_proxy= HTTP_PROXY={proxy} http_proxy={proxy} {settings} "{BIN}/ask" a q'
            status, _, errors = run("lbstream-replay", "samples/longbridge.sse", "--", "sh", "-c", command)
            self.assertEqual((status, "refused" in errors), (expected, expected == 1))

    @needs("lbstream-replay", "chat")
    def test_chat_answers_an_interrupt_and_follows_up(self):
        typed = b"Alert me\n1,2\ny\nAgain\nBy pigeon\nn\n"
        status, out, log = run("lbstream-replay", "--verbose", *INTERRUPT, "--", BIN / "chat", "a", given=typed)
        self.assertEqual(
            (status, out.count("1. Email"), out.count("Done. You will"), out.count("succeeded")), (0, 2, 2, 2)
        )
        self.assertEqual([line.rsplit("/")[-1] for line in log.splitlines()], ["conversations", "continue"] * 2)

    @needs("lbstream-replay", "chat")
    def test_chat_never_names_a_failed_run_as_the_parent(self):
        with tempfile.NamedTemporaryFile() as failed:
            failed.write(frame("chat_started", chat_uid="sample-chat", message_id=9))
            failed.write(frame("workflow_finished", status="failed", error="no quota"))
            failed.flush()
            files = ["--follow-up", failed.name, "--follow-up", "samples/longbridge.sse", "samples/longbridge.sse"]
            _, out, errors = run("lbstream-replay", *files, "--", BIN / "chat", "a", given=b"One\nTwo\nThree")
        self.assertEqual((out.count(ANSWER), out.count("no quota"), errors), (2, 1, ""))

    @needs("lbstream-replay", "chat")
    def test_chat_signs_in_with_a_code_and_resumes_a_paused_run(self):
        command = ["--verbose", *INTERRUPT, "--", BIN / "chat", "--resume", "--device", "replay", "client"]
        with tempfile.TemporaryDirectory() as home:
            status, out, log = run("lbstream-replay", *command, given=b"1\ny\n", env=os.environ | {"HOME": home})
        self.assertEqual((status, "enter REPL-AY00" in out, "Done. You will" in out), (0, True, True))
        self.assertEqual(
            [line.rsplit("/")[-1] for line in log.splitlines()][-3:], ["reconnect", "sample-chat", "continue"]
        )

    @needs("lbstream-replay", "chat")
    def test_ctrl_c_cancels_the_run_and_not_the_chat(self):
        command = [BIN / "lbstream-replay", "--stall-at", "4000", "samples/longbridge.sse", "--", BIN / "chat", "a"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, **pipes, bufsize=0, start_new_session=True) as chat:
            chat.stdin.write(b"Why?\n")
            read_until(chat.stdout.fileno(), "peers.")
            os.killpg(chat.pid, signal.SIGINT)
            self.assertIn("the call was cancelled", read_until(chat.stdout.fileno(), "> "))
            chat.stdin.close()
            self.assertEqual(chat.wait(60), 0)

    @needs("lbstream-replay", "chat")
    def test_chat_with_a_model_runs_its_tool_and_draws_the_saved_chat_again(self):
        with tempfile.TemporaryDirectory() as folder:
            saved = Path(folder, "chat.json")
            command = [*TOOL_LOOP, "--", BIN / "chat", *MODEL, "--save", saved]
            status, out, _ = run("lbstream-replay", *command, given=b"What does it cost?\n")
            self.assertEqual((status, "✓ get_quote" in out, "costs $48.20." in out), (0, True, True))
            self.assertRegex(run("lbstream-replay", *command)[1], r"(?s)> What does it cost.*get_quote.*costs \$48.20")
            saved.write_text("{broken")
            self.assertEqual((run("lbstream-replay", *command, given=b"Hi\n")[0], saved.read_text()), (1, "{broken"))

    @needs("lbstream-replay", "chat")
    def test_ctrl_c_stops_a_models_reply(self):
        command = [BIN / "lbstream-replay", "--stall-at", "600", *TOOL_LOOP, "--", BIN / "chat", *MODEL]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, start_new_session=True
        ) as chat:
            chat.stdin.write(b"Why?\n")
            read_until(chat.stdout.fileno(), "12%")
            os.killpg(chat.pid, signal.SIGINT)
            self.assertIn("stopped", read_until(chat.stdout.fileno(), "> "))
            chat.stdin.close()
            self.assertEqual(chat.wait(60), 0)

    @needs("lbstream-replay", "chat", "cpp_peer")
    def test_chat_asks_before_a_coding_agent_or_a_server_acts(self):
        _, out, _ = run("chat", "--acp", BIN / "cpp_peer", "acp", given=b"choose\ny\nchoose\n3\n")
        self.assertRegex(out, r"(?s)Mend the loop.*\+ i < count.*Allow it.*too many. yes.*too many. no")
        command = [*TOOL_LOOP, "--", BIN / "chat", *MODEL, "--mcp", BIN / "cpp_peer", "mcp"]
        status, out, errors = run("lbstream-replay", *command, given=b"Why?\n")
        self.assertTrue((status == 0 and "costs $48.20." in out) or "built without MCP" in errors, errors)

    @needs("chat", "cpp_peer")
    def test_chat_signs_in_to_a_coding_agent(self):
        _, out, _ = run("chat", "--acp", BIN / "cpp_peer", "full", given=b"/login\n1\n")
        self.assertRegex(out, r"(?s)1\. key.*A number.*key")

    @needs("chat", "ask")
    def test_no_example_has_a_default_address(self):
        keys = {f"LONGBRIDGE_{name}": "x" for name in ["APP_KEY", "APP_SECRET", "ACCESS_TOKEN"]}
        self.assertEqual([run("chat", "a", env=keys)[0], run("ask", "a", "q", env=keys)[0]], [2, 2])
        self.assertEqual(run("chat", *MODEL, env={})[0], 2)


if __name__ == "__main__":
    unittest.main()
