"""What a release stored must open whole today: event JSON, transcripts and the token file."""

import json
import os
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs

# The dialect of a release's sample, by how its file's name starts.
DIALECTS = {
    "longbridge": 0,
    "conversation_fields": 0,
    "talos": 1,
    "agent_fields": 1,
    "rskit": 2,
    "anthropic": 3,
    "openai": 4,
}

Corrections = list[dict[str, str]]


@dataclass
class Program:
    """stored.cpp, on the library in one folder."""

    path: Path
    library_folder: Path

    def run(self, *arguments: str, given: str = "") -> list[str]:
        env = {"PATH": os.defpath, "LD_LIBRARY_PATH": str(self.library_folder)}
        command = [str(self.path), *arguments]
        return subprocess.check_output(command, input=given.encode(), env=env, timeout=120).decode().split("\n")[:-1]


def keeps(today: object, stored: object) -> bool:
    """Whether today's JSON has all that the stored one has. It may have more members."""
    if isinstance(stored, dict) and isinstance(today, dict):
        return all(name in today and keeps(today[name], value) for name, value in stored.items())
    if isinstance(stored, list) and isinstance(today, list):
        return len(today) == len(stored) and all(map(keeps, today, stored))
    return today == stored


def faults_of_stream(
    file: Path, dialect: int, model: str, release: Program, today: Program, corrections: Corrections
) -> list[str]:
    *stored, live_view = release.run("store", model, str(dialect), given=file.read_bytes().decode())
    events, transcripts = stored[0::2], "\n".join(stored[1::2])
    if not events:
        return ["the release found no event"]

    faults = []
    *reopened, folded_view = today.run("open-events", model, given="\n".join(events))
    for event, again in zip(events, reopened, strict=True):
        if not keeps(json.loads(again), json.loads(event)):
            faults.append(f"the event\n  {event}\nopens as\n  {again}")
    # The release lost some things in storing them. To show them again is no break.
    release_view = release.run("open-events", model, given="\n".join(events))[-1]
    for correction in corrections:
        if correction["stream"] == f"{file.name}, as {model} events" and release_view.startswith(correction["was"]):
            release_view = correction["now"] + release_view.removeprefix(correction["was"])
    if folded_view not in (release_view, live_view):
        faults.append(f"the events showed\n  {release_view}\nand now show\n  {folded_view}")

    views = (program.run("open-transcripts", given=transcripts) for program in (release, today))
    faults += [
        f"a transcript showed\n  {was}\nand now shows\n  {now}" for was, now in zip(*views, strict=True) if was != now
    ]
    return faults


def faults_of_streams(tree: Path, release: Program, today: Program, corrections: Corrections) -> list[str]:
    faults = []
    files = sorted([*tree.glob("samples/*"), *tree.glob("tests/data/*")])
    streams = [(file, dialect) for file in files for start, dialect in DIALECTS.items() if file.name.startswith(start)]
    for file, dialect in streams:
        for model in ("conversation", "agent"):
            found = faults_of_stream(file, dialect, model, release, today, corrections)
            faults += [f"{file.name}, as {model} events: {fault}" for fault in found]
    return faults if streams else ["the release has no samples"]


def faults_of_token_file(release: Program, today: Program) -> list[str]:
    """The release refreshes a token, and so writes the file. Today's library must use both tokens in it."""
    seen: list[str] = []
    lifetimes: list[int] = []

    class Service(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            form = parse_qs(self.rfile.read(int(self.headers["content-length"])).decode())
            seen.append(form["refresh_token"][0])
            lifetime = lifetimes.pop() if lifetimes else 3600
            self.reply(
                {"access_token": "access", "refresh_token": "refresh", "token_type": "Bearer", "expires_in": lifetime}
            )

        def do_GET(self) -> None:
            seen.append(self.headers["authorization"])
            self.reply({"code": 0, "data": {"workspaces": []}})

        def reply(self, body: object) -> None:
            self.send_response_only(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    faults = []
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        for lifetime, expected in [(3600, ["Bearer access"]), (1, ["refresh", "Bearer access"])]:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "app").write_text('{"access_token":"old","refresh_token":"old","expires_at":1}')
                # The release may refresh twice: as it signs in, and for its call.
                lifetimes[:] = [lifetime, lifetime]
                release.run("sign-in", url, folder)
                lifetimes.clear()
                seen.clear()
                today.run("sign-in", url, folder)
            if seen != expected:
                faults.append(f"with a token file good for {lifetime} s, the service got {seen}, not {expected}")
        server.shutdown()
    return faults
