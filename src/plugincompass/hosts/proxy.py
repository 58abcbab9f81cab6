"""The proxy by which a browser, and an embedded site, reach the hosts that a run allows.

Playwright's own interception misses redirects and slows each request; a proxy does neither.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, Self
from urllib.parse import SplitResult, urlsplit

from plugincompass.models.addresses import is_private_host

_REFUSAL = (
    b"HTTP/1.1 403 Blocked by PluginCompass\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
)
_DROPPED_HEADERS = re.compile(rb"\r\n(?:proxy-)?connection:[^\r]*", re.I)
_SITE_COOKIES = re.compile(rb"(?:plugincompass-|wordpress_)[^=;\r]*=[^;\r]*;? ?")


@dataclass(frozen=True)
class AllowedHosts:
    patterns: Sequence[str] = ()
    # For a list that came with the plugin: no name in it may lead to a private address.
    only_public: bool = False

    @classmethod
    def of_probe(cls, probe: Mapping[str, Any]) -> Self:
        return cls(probe.get("allow_http", ()), probe.get("only_public", False))

    def has(self, url: str) -> bool:
        parts = urlsplit(url)
        host, port = parts.hostname or "", _port_of(parts)
        if self.only_public and is_private_host(host):
            return False
        names = (host, f"{host}:{port}")
        return any(fnmatchcase(name, one.lower()) for name in names for one in self.patterns)


def _port_of(url: SplitResult) -> int:
    return url.port or (443 if url.scheme in ("https", "wss") else 80)


class Proxy:
    def __init__(
        self, site: str = "", allowed: AllowedHosts | None = None, *, is_browsers: bool = False
    ) -> None:
        """`site` is the site's host and port."""
        self.site, self.allowed = site, allowed or AllowedHosts()
        self.port = 0
        self._is_browsers = is_browsers
        self._relays: set[asyncio.Task[None]] = set()

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @asynccontextmanager
    async def listening(self) -> AsyncIterator["Proxy"]:
        server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.port = server.sockets[0].getsockname()[1]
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
        host, port = url.hostname or "", _port_of(url)
        # Firefox sends even its own site's requests here, when that is on loopback.
        is_site = f"{host}:{port}" == self.site
        # Cookies ignore ports, and nothing can be taken out of a tunnel.
        may_leak = self._is_browsers and is_tunnel and host == self.site.rpartition(":")[0]
        if not is_site and (may_leak or not self.allowed.has(url.geturl())):
            writer.write(_REFUSAL)
            return
        address = "127.0.0.1" if host.endswith(".localhost") else host
        if self.allowed.only_public and not is_site:
            # The address that is judged is the one that is used, so a name cannot change between.
            found = await asyncio.get_running_loop().getaddrinfo(address, port)
            if is_private_host(address := str(min(found, key=lambda one: one[0])[4][0])):
                writer.write(_REFUSAL)
                return
        # A PHP without cURL asks for an https address outright, in place of a tunnel.
        tls: dict[str, Any] = {"ssl": True, "server_hostname": host}
        needs_tls = url.scheme == "https" and not is_tunnel
        far_reader, far_writer = await asyncio.open_connection(
            address, port, **(tls if needs_tls else {})
        )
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
