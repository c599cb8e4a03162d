"""Runs the gateway example in front of a scripted provider on loopback."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def gateway(program, provider, answer):
    """`answer` takes a request's JSON and its handler, and gives a status and a body. This gives the gateway's URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, body = answer(json.loads(self.rfile.read(int(self.headers["content-length"]))), self)
            with suppress(ConnectionError):
                if status:
                    self.send_response(status)
                    self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        command = [program, "0", provider, f"http://127.0.0.1:{server.server_port}"]
        bare = {"PATH": os.environ["PATH"]}
        with subprocess.Popen(
            command, env=bare, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as process:
            try:
                yield process.stdout.readline().strip()
            finally:
                process.kill()
                server.shutdown()


def say_and_stall(handler, first_bytes):
    """Returns when the gateway has closed the connection."""
    handler.send_response(200)
    handler.end_headers()
    with suppress(ConnectionError):
        handler.wfile.write(first_bytes)
        handler.rfile.read(1)
    return None, b""
