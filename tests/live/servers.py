"""Starts real servers on loopback, and stops them again."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

HERE = Path(__file__).parent
CONTEXT_TOKENS = 1024
START_SECONDS = 120
# No program here may find a real key or address in its environment.
BARE_ENVIRONMENT = {"PATH": os.environ["PATH"]}


def expect(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED, expected that {claim}")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def is_ready(port: int) -> bool:
    with suppress(ConnectionError):
        connection = HTTPConnection("127.0.0.1", port, timeout=START_SECONDS)
        connection.request("GET", "/health")
        return connection.getresponse().status != 503
    return False


@contextmanager
def serving(command: list[str], port: int, log: Path, variables: dict[str, str] | None = None) -> Iterator[None]:
    environment = BARE_ENVIRONMENT | (variables or {})
    with log.open("w") as output, subprocess.Popen(command, env=environment, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_ready(port):
                expect(server.poll() is None and time.monotonic() < deadline, f"the server starts; see {log}")
                time.sleep(0.2)
            yield
        finally:
            server.terminate()


@contextmanager
def llama_server(folder: Path, port: int) -> Iterator[None]:
    command = [str(folder / "llama/bin/llama-server"), "--model", str(folder / "model.gguf"), "--alias", "smollm2"]
    command += ["--jinja", "--chat-template-file", str(HERE / "chat.jinja")]
    command += f"--host 127.0.0.1 --port {port} --ctx-size {CONTEXT_TOKENS} --n-predict 100".split()
    command += ["--threads", "1", "--parallel", "1", "--temp", "0", "--no-webui", "--offline"]
    with serving(command, port, folder / "llama.log", {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}):
        yield


@contextmanager
def ollama_server(folder: Path, port: int) -> Iterator[None]:
    ollama, recipe = str(folder / "ollama/bin/ollama"), folder / "Modelfile"
    variables = {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1", "HOME": str(folder / "home")}
    parameters = {"num_ctx": CONTEXT_TOKENS, "num_predict": 100, "num_thread": 1, "temperature": 0}
    lines = ["FROM model.gguf", f'TEMPLATE """{(HERE / "chat.gotmpl").read_text()}"""']
    recipe.write_text("\n".join(lines + [f"PARAMETER {name} {value}" for name, value in parameters.items()]))
    with serving([ollama, "serve"], port, folder / "ollama.log", variables):
        create = [ollama, "create", "smollm2", "--file", str(recipe)]
        subprocess.run(create, env=variables, capture_output=True, check=True)
        yield
