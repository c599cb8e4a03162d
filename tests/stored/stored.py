"""What a release stored must open whole today: event JSON, transcripts, histories and the token file.

usage: stored.py check PROGRAM            opens what every release stored; PROGRAM is built from stored.cpp
       stored.py record PROGRAM VERSION   at a release: stores the samples, and notes what they show when opened
"""

import json
import lzma
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs

FIXTURES = Path(__file__).parent
ROOT = FIXTURES.parents[1]

# The dialect of a release's sample, by how its file's name starts.
DIALECTS = {
    "longbridge": 0,
    "conversation_fields": 0,
    "talos": 1,
    "agent_fields": 1,
    "rskit": 2,
    "anthropic": 3,
    "openai": 4,
    "responses": 5,
    "gemini": 6,
    "ollama": 7,
    "bedrock.bin": 8,
    "ag-ui": 9,
    "claude-code": 10,
    "codex": 11,
    "acp": 12,
}
CENTURY = 100 * 365 * 24 * 3600


@dataclass
class Program:
    path: str

    def run(self, *arguments: str, given: bytes = b"") -> list[str]:
        env = {"PATH": os.defpath}
        command = [self.path, *arguments]
        return subprocess.check_output(command, input=given, env=env, timeout=120).decode().split("\n")[:-1]

    def run_on_lines(self, *arguments: str, lines: list[str]) -> list[str]:
        return self.run(*arguments, given="\n".join(lines).encode())


@dataclass
class Stream:
    """One sample, read in one event model."""

    name: str
    model: str
    events: list[str]
    # The transcript as it was saved after each event, and what that showed when it was loaded.
    transcripts: list[str]
    views: list[str]
    # What the events showed as they came, and after they were stored.
    live_view: str
    stored_view: str


@dataclass
class History:
    name: str
    saved: str
    waiting: str
    requests: list[str]


@dataclass
class TokenFile:
    text: str
    # What the service must get from a program that signs in with it and makes one call.
    expected: list[str]


def keeps(today: object, stored: object) -> bool:
    """Whether today's JSON has all that the stored one has. It may have more members."""
    if isinstance(stored, dict) and isinstance(today, dict):
        return all(name in today and keeps(today[name], value) for name, value in stored.items())
    if isinstance(stored, list) and isinstance(today, list):
        return len(today) == len(stored) and all(map(keeps, today, stored))
    return today == stored


@contextmanager
def service(token_lifetime: int) -> Iterator[tuple[str, list[str]]]:
    """Gives the URL of a service on loopback, and the list of the tokens that it has been sent."""
    seen: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            form = parse_qs(self.rfile.read(int(self.headers["content-length"])).decode())
            seen.append(form["refresh_token"][0])
            token = {"access_token": "access", "refresh_token": "refresh", "token_type": "Bearer"}
            self.reply(token | {"expires_in": token_lifetime})

        def do_GET(self) -> None:
            seen.append(self.headers["authorization"])
            self.reply({"code": 0, "data": {"workspaces": []}})

        def reply(self, body: object) -> None:
            self.send_response_only(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", seen
        server.shutdown()


def sign_in(program: Program, token_file: str, token_lifetime: int) -> tuple[str, list[str]]:
    """Gives the token file as the program left it, and the tokens that the service got."""
    with service(token_lifetime) as (url, seen), tempfile.TemporaryDirectory() as folder:
        Path(folder, "app").write_text(token_file)
        program.run("sign-in", url, folder)
        return Path(folder, "app").read_text(), seen


def record_stream(release: Program, file: Path, dialect: int, model: str) -> Stream:
    *stored, live_view = release.run("store", model, str(dialect), given=file.read_bytes())
    events, transcripts = stored[0::2], stored[1::2]
    views = release.run_on_lines("open-transcripts", lines=transcripts)[0::2]
    stored_view = release.run_on_lines("open-events", model, lines=events)[-1]
    return Stream(f"{file.name}, as {model} events", model, events, transcripts, views, live_view, stored_view)


def record_history(release: Program, name: str, saved: str) -> History:
    waiting, *requests = release.run("open-history", given=saved.encode())
    return History(name, saved, waiting, requests)


def record(version: str, release: Program) -> None:
    files = sorted([*ROOT.glob("samples/*"), *ROOT.glob("tests/data/*.*")])
    samples = [(file, dialect) for file in files for start, dialect in DIALECTS.items() if file.name.startswith(start)]
    streams = [record_stream(release, *sample, model) for sample in samples for model in ("conversation", "agent")]
    histories = []
    for file, dialect in samples:
        saved = release.run("store-history", str(dialect), given=file.read_bytes())
        histories += [record_history(release, f"{file.name}, {step}", it) for step, it in enumerate(saved)]
    histories += [record_history(release, it.name, it.read_text()) for it in files if it.name.startswith("history")]
    expired = '{"access_token":"old","refresh_token":"old","expires_at":1}'
    tokens = [
        TokenFile(sign_in(release, expired, CENTURY)[0], ["Bearer access"]),
        TokenFile(sign_in(release, expired, 1)[0], ["refresh", "Bearer access"]),
    ]
    fixture = {"streams": streams, "histories": histories, "tokens": tokens}
    (FIXTURES / f"{version}.json.xz").write_bytes(lzma.compress(json.dumps(fixture, default=asdict, indent=1).encode()))


def corrected(stream: Stream) -> str:
    """Version 0.1 showed this run, which has an error, as only stopped."""
    if stream.name == "agent_fields.jsonl, as agent events" and stream.stored_view.startswith("4|"):
        return "3|" + stream.stored_view.removeprefix("4|")
    return stream.stored_view


def faults_of_stream(stream: Stream, today: Program) -> Iterator[str]:
    *reopened, folded_view = today.run_on_lines("open-events", stream.model, lines=stream.events)
    for event, again in zip(stream.events, reopened, strict=True):
        if not keeps(json.loads(again), json.loads(event)):
            yield f"the event\n  {event}\nopens as\n  {again}"
    # The first release lost some things in storing them. To show them again is no break.
    if folded_view not in (corrected(stream), stream.live_view):
        yield f"the events showed\n  {stream.stored_view}\nand now show\n  {folded_view}"

    opened = today.run_on_lines("open-transcripts", lines=stream.transcripts)
    for saved, was, now, saved_again in zip(stream.transcripts, stream.views, opened[0::2], opened[1::2], strict=True):
        if was != now:
            yield f"a transcript showed\n  {was}\nand now shows\n  {now}"
        if not keeps(json.loads(saved_again)["transcript"], json.loads(saved)["transcript"]):
            yield f"the transcript\n  {saved}\nis saved again as\n  {saved_again}"

    # Only a transcript that was saved with its state promises to go on as if nothing had happened.
    for pushed, saved in enumerate(stream.transcripts, start=1):
        if "state" in json.loads(saved):
            [view] = today.run_on_lines("go-on", stream.model, lines=[saved, *stream.events[pushed:]])
            if view != folded_view:
                yield f"saved after {pushed} events, it goes on to show\n  {view}\nand not\n  {folded_view}"


def faults_of_history(history: History, today: Program) -> Iterator[str]:
    waiting, *requests = today.run("open-history", given=history.saved.encode())
    if waiting != history.waiting:
        yield f"what waited was\n  {history.waiting}\nand now is\n  {waiting}"
    for was, now in zip(history.requests, requests, strict=True):
        # The library's own limit for Anthropic is no part of what was stored.
        now_as_then = now.replace('"max_tokens":32000,', '"max_tokens":4096,') if '"max_tokens":4096,' in was else now
        if not keeps(json.loads(now_as_then), json.loads(was)):
            yield f"a request was\n  {was}\nand now is\n  {now}"


def faults_of_release(file: Path, today: Program) -> list[str]:
    fixture = json.loads(lzma.decompress(file.read_bytes()))
    streams = [Stream(**it) for it in fixture["streams"]]
    histories = [History(**it) for it in fixture["histories"]]
    faults = [f"{it.name}: {fault}" for it in streams for fault in faults_of_stream(it, today)]
    faults += [f"the history of {it.name}: {fault}" for it in histories for fault in faults_of_history(it, today)]
    for token in (TokenFile(**it) for it in fixture["tokens"]):
        _, seen = sign_in(today, token.text, 3600)
        if seen != token.expected:
            faults.append(f"with the token file {token.text}, the service got {seen}, not {token.expected}")
    return [f"{file.name}: {fault}" for fault in faults]


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["check", program]:
            releases = sorted(FIXTURES.glob("*.json.xz"))
            sys.exit("\n".join(fault for it in releases for fault in faults_of_release(it, Program(program))) or None)
        case ["record", program, version]:
            record(version, Program(program))
        case _:
            sys.exit(__doc__)
