#!/usr/bin/env python3
"""Measures how far the worst frames and documents of 16 MiB grow a process that uses the C API. Linux only.

Each trial runs in a process of its own, under a cap of 3 GB on its address space.
"""

import argparse
import ctypes
import os
import resource
import struct
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

FRAMES = Path(__file__).resolve().parent.parent / "tests/memory/frames.txt"
SIZE = (16 << 20) - 4096
MOST_ITEMS = 65_536 + SIZE // 128 - 64
ADDRESS_SPACE = 3_000_000_000
MOST_GROWTH_MB = 200
OK, BAD_FRAME = 0, 3
MODELS = {"lb_decoder_next": "lb_conversation_stream_event", "lb_decoder_next_agent_event": "lb_agent_event"}
TRANSCRIPT = b'{"format":"lbstream-transcript","version":1,"transcript":%s}'
DOCUMENTS = [
    ("lb_agent_event", b'{"type":"reasoning_complete","blocks":[@{}@]}'),
    ("lb_agent_event", b'{"type":"tool_call","call":{"name":"f"},"summary_fields":[@0@]}'),
    ("lb_agent_event", b'{"type":"text_delta","delta":"~"}'),
    ("lb_conversation_stream_event", b'{"event":"workflow_finished","data":{"outputs":{"references":[@{}@]}}}'),
    ("lb_conversation_stream_event", b'{"event":"human_interaction_required","data":{"interactions":[@{}@]}}'),
    ("lb_transcript", TRANSCRIPT % b'{"steps":[@{}@]}'),
    ("lb_transcript", TRANSCRIPT % b'{"steps":[{"children":[@{}@]}]}'),
    ("lb_transcript", TRANSCRIPT % b'{"sources":[@{}@]}'),
    ("lb_transcript", TRANSCRIPT % b'{"open_questions":[@{}@]}'),
    ("lb_transcript", TRANSCRIPT % b'{"answer":"~"}'),
]


def fillings(template: bytes) -> Iterator[tuple[str, bytes]]:
    """The ways to blow a template up to `SIZE`."""
    if b"@" not in template:
        units = {"letters": b"x", "escapes": b"\\\\", "not UTF-8": b"\xff"}
        if b'"transcript"' in template:
            units["markers"] = b"[^1]"
        for name, unit in units.items():
            yield name, template.replace(b"~", unit * (SIZE // len(unit)))
        return
    before, item, after = template.replace(b"~", b"x" * 60_000).split(b"@")
    room = SIZE - len(before)
    forms = {"too many": item, "most items": item.ljust(room // MOST_ITEMS)}
    if item.startswith(b"{"):
        for count in (7, 32):
            forms[f"{count} more members"] = (b"{" + b'"":0,' * count + item[1:]).replace(b",}", b',"":0}')
    for name, form in forms.items():
        count = room // (len(form) + 1)
        count = count if name == "too many" else min(count, MOST_ITEMS)
        yield name, (before + b",".join([form] * count)).ljust(SIZE) + after


def framed(frame: bytes) -> bytes:
    if not frame[:1].isalpha():
        return b"data:" + frame + b"\n\n"
    name, payload = frame.split(b" ", 1)
    if name == b"line":
        return payload + b"\n"
    headers = b"\x0b:event-type\x07" + struct.pack(">H", len(name)) + name
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return message + struct.pack(">I", zlib.crc32(message))


def decode(library: ctypes.CDLL, dialect: bytes, next_event: str, stream: bytes) -> None:
    number, event = ctypes.c_uint32(), ctypes.c_void_p()
    library.lb_dialect_from_name(dialect, ctypes.byref(number))
    library.lb_decoder_new.restype = ctypes.c_void_p
    decoder = ctypes.c_void_p(library.lb_decoder_new(number))
    take, free, out = library[next_event], library[MODELS[next_event] + "_free"], ctypes.byref(event)
    for start in range(0, len(stream) + (1 << 16), 1 << 16):
        if piece := stream[start : start + (1 << 16)]:
            library.lb_decoder_feed(decoder, piece, ctypes.c_size_t(len(piece)))
        else:
            library.lb_decoder_finish(decoder)
        while (status := take(decoder, out)) in (OK, BAD_FRAME):
            if status == OK:
                free(event)
        if status > 4:
            raise RuntimeError(f"status {status}")


def load(library: ctypes.CDLL, kind: str, document: bytes) -> None:
    library[kind + "_from_json"](document, ctypes.c_size_t(len(document)), ctypes.byref(ctypes.c_void_p()), None)


def trials(library: ctypes.CDLL, only: bytes) -> Iterator[tuple[str, Callable[[], None]]]:
    for section in FRAMES.read_bytes().split(b"\n= ")[1:]:
        dialect, *lines = section.splitlines()
        opening, tried, closing = ([line[2:] for line in lines if line[:1] == mark] for mark in (b"<", b"?", b">"))
        for template in (frame for frame in tried if only in dialect + b" " + frame):
            for filling, frame in fillings(template):
                stream = b"".join(map(framed, [*opening, frame, *closing]))
                for next_event, model in MODELS.items():
                    name = f"{dialect.decode()}, {model}, {filling}: {template.decode()}"
                    yield name, partial(decode, library, dialect, next_event, stream)
    for kind, template in DOCUMENTS:
        if only in kind.encode() + b" " + template:
            for filling, document in fillings(template):
                yield f"{kind}_from_json, {filling}: {template.decode()}", partial(load, library, kind, document)


def peak_megabytes() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def passes(name: str, trial: Callable[[], None]) -> bool:
    if child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code < 0:
            print(f"aborted  {name}", flush=True)
        return code == 0
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    # Memory that this script has freed would otherwise be used again, and not be counted.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = peak_megabytes()
    trial()
    growth = peak_megabytes() - before
    print(f"{growth:4.0f} MB  {name}", flush=True)
    os._exit(growth > MOST_GROWTH_MB)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of liblbstream.so")
    parser.add_argument("only", nargs="?", default="", help="try only where the dialect and the frame have this text")
    arguments = parser.parse_args()
    results = [passes(*trial) for trial in trials(ctypes.CDLL(arguments.library), arguments.only.encode())]
    print(f"{sum(results)} of {len(results)} stay within {MOST_GROWTH_MB} MB")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
