"""A server with one tool, written with the official `mcp` package.

usage: mcp_server.py new|old [PORT]    Without a port it serves its standard input.
"""

import asyncio
import sys
from typing import Any

from mcp import MCPError
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.runner import serve_loop
from mcp.server.stdio import stdio_server
from mcp.types import METHOD_NOT_FOUND


async def refuse_discovery(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    """The package serves both eras. This is how a server of the old one answers."""
    if ctx.method == "server/discover":
        raise MCPError(METHOD_NOT_FOUND, "Method not found")
    return await call_next(ctx)


server = MCPServer[None]("quotes", middleware=[refuse_discovery] if sys.argv[1] == "old" else [])


@server.tool()
def get_quote(symbol: str, context: Context[None, Any]) -> str:
    """The price of a share."""
    return f"{symbol} costs $48.20, by protocol {context.request_context.protocol_version}"


async def serve_old_era_on_pipe() -> None:
    """On a pipe the package takes the era from the first request, so this is its loop for the old era alone."""
    async with stdio_server() as (incoming, outgoing):
        await serve_loop(server._lowlevel_server, incoming, outgoing, lifespan_state=None)


if len(sys.argv) > 2:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2]))
elif sys.argv[1] == "old":
    asyncio.run(serve_old_era_on_pipe())
else:
    server.run("stdio")
