"""The proxy that a browser must use for every host but its site.

Playwright's own interception misses redirects and slows each request; a proxy does neither.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

_REFUSAL = (
    b"HTTP/1.1 403 Blocked by PluginCompass\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
)
_DROPPED_HEADERS = re.compile(rb"\r\n(?:proxy-)?connection:[^\r]*", re.I)
_SITE_COOKIES = re.compile(rb"(?:plugincompass-|wordpress_)[^=;\r]*=[^;\r]*;? ?")


class BrowserProxy:
    def __init__(self, site: str = "", allowed: Sequence[str] = ()) -> None:
        """`site` is the site's host and port."""
        self.address = ""
        self._site = site
        self._allowed = [pattern.lower() for pattern in allowed]
        self._relays: set[asyncio.Task[None]] = set()

    def allows(self, url: str) -> bool:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme in ("https", "wss") else 80)
        names = (f"{parts.hostname}", f"{parts.hostname}:{port}")
        return any(fnmatchcase(name, pattern) for name in names for pattern in self._allowed)

    @asynccontextmanager
    async def listening(self) -> AsyncIterator["BrowserProxy"]:
        server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.address = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        try:
            yield self
        finally:
            server.close()
            for relay in self._relays:
                relay.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        relay = asyncio.create_task(self._relay(reader, writer))
        self._relays.add(relay)
        relay.add_done_callback(self._relays.discard)

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
                await self._pass_on(await reader.readuntil(b"\r\n\r\n"), reader, writer)
        finally:
            writer.close()

    async def _pass_on(
        self, head: bytes, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        method, target, rest = head.split(b" ", 2)
        is_tunnel = method == b"CONNECT"
        url = urlsplit(("https://" if is_tunnel else "") + target.decode())
        host, port = url.hostname or "", url.port or 80
        # Firefox sends even its own site's requests here, when that is on loopback.
        is_site = f"{host}:{port}" == self._site
        # Cookies ignore ports, and nothing can be taken out of a tunnel.
        may_leak = is_tunnel and host == self._site.rpartition(":")[0]
        if not is_site and (may_leak or not self.allows(url.geturl())):
            writer.write(_REFUSAL)
            return
        address = "127.0.0.1" if host.endswith(".localhost") else host
        far_reader, far_writer = await asyncio.open_connection(address, port)
        if is_tunnel:
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            path = url._replace(scheme="", netloc="").geturl().encode() or b"/"
            rest = _DROPPED_HEADERS.sub(b"", rest[:-4])
            rest = rest if is_site else _SITE_COOKIES.sub(b"", rest)
            far_writer.write(b"%s %s %s\r\nConnection: close\r\n\r\n" % (method, path, rest))
        upload = asyncio.create_task(_copy(reader, far_writer))
        try:
            await _copy(far_reader, writer)
        finally:
            upload.cancel()
            far_writer.close()


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
