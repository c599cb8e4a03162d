"""Serves a stream in bursts, with one HTTP chunk for each frame, and runs a command against it.

usage: bursts.py FILE NUMBER_OF_BURSTS COMMAND...
"""

import asyncio
import os
import re
import sys
from pathlib import Path

HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\nconnection: close\r\n\r\n"


async def main(file: str, count: str, *command: str) -> int:
    frames = [frame + b"\n\n" for frame in Path(file).read_bytes().split(b"\n\n") if frame]
    chunks = [b"%x\r\n%s\r\n" % (len(frame), frame) for frame in [*frames, b""]]
    size = -(-len(chunks) // int(count))
    bursts = [b"".join(chunks[start : start + size]) for start in range(0, len(chunks), size)]

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        length = re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))
        await reader.readexactly(int(length[1]) if length else 0)
        writer.write(HEAD)
        for number, burst in enumerate(bursts):
            await asyncio.sleep(1 if number else 0)
            writer.write(burst)
            await writer.drain()
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0, backlog=4096) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        environment = {"PATH": os.environ["PATH"], "LBSTREAM_PROVIDER_URL": url}
        return await (await asyncio.create_subprocess_exec(*command, env=environment)).wait()


if __name__ == "__main__":
    sys.exit(asyncio.run(main(*sys.argv[1:])))
