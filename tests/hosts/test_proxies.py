"""Proxies are used as curl would use them."""

import asyncio
from contextlib import asynccontextmanager, suppress

import httpx
import pytest

from plugincompass.checks.site.transport import new_request, new_transport
from plugincompass.models.problems import InvalidRequest
from plugincompass.plugins.fetching import Unreachable, fetch_answer


@asynccontextmanager
async def listening(monkeypatch, variable, scheme):
    """A proxy that notes what it is first told, and hangs up."""
    heard = []

    async def accept(reader, writer):
        heard.append(await reader.read(200))
        writer.close()

    for name in ("no_proxy", "https_proxy", "http_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    async with await asyncio.start_server(accept, "127.0.0.1", 0) as server:
        monkeypatch.setenv(variable, f"{scheme}://127.0.0.1:{server.sockets[0].getsockname()[1]}")
        yield heard


async def test_a_sites_requests_go_through_https_proxy(monkeypatch):
    url = "https://staging.localhost:9/"
    async with (
        listening(monkeypatch, "HTTPS_PROXY", "http") as heard,
        new_transport(url) as transport,
    ):
        with suppress(httpx.TransportError):
            await transport.handle_async_request(new_request("GET", url, httpx.Headers()))
    assert heard[0].startswith(b"CONNECT staging.localhost:9 ")


async def test_a_download_speaks_socks_and_its_failure_is_no_crash(monkeypatch):
    async with listening(monkeypatch, "ALL_PROXY", "socks5") as heard:
        with pytest.raises(Unreachable):
            await fetch_answer("http://127.0.0.1:9/")
    assert heard[0][:1] == b"\x05"


async def test_an_unknown_kind_of_proxy_is_named(monkeypatch):
    async with listening(monkeypatch, "ALL_PROXY", "socks4"):
        with pytest.raises(InvalidRequest, match="ALL_PROXY"):
            await fetch_answer("http://127.0.0.1:9/")
