"""Serve the tools on stdin and stdout until the client leaves."""

import asyncio
import signal

from mcp.server.stdio import stdio_server

from plugincompass.mcp_server.server import build_server


def serve_stdio() -> None:
    # The thread that reads stdin cannot be cancelled, so Ctrl-C would hang. Dying at once is
    # safe: a site's processes do not outlive this one.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(_serve())


async def _serve() -> None:
    server = build_server()
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
