"""Serve the tools on stdin and stdout until the client leaves."""

import asyncio
import signal
from pathlib import Path

from mcp.server.stdio import stdio_server

from plugincompass.mcp_server.server import build_server
from plugincompass.run.caller import Caller


def serve_stdio(caller: Caller | None = None, feed: Path | None = None) -> None:
    # The thread that reads stdin cannot be cancelled, so Ctrl-C would hang. Dying at once is
    # safe: a site's processes do not outlive this one.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(_serve(caller, feed))


async def _serve(caller: Caller | None, feed: Path | None) -> None:
    server = build_server(caller=caller, feed=feed)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
