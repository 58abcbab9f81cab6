"""Connections to a host's web server."""

import asyncio
import os
import ssl
import sys
from contextlib import suppress
from functools import cache
from urllib.request import getproxies, proxy_bypass

import httpx
from socksio import SOCKSError

from plugincompass.models.problems import HostError, InvalidRequest
from plugincompass.plugins.fetching import PROXY_REMEDY, UNUSABLE_PROXY
from plugincompass.storage.shared_resources import shared

_USER_AGENT = "Mozilla/5.0 (compatible; PluginCompass)"
_SECONDS_TO_CONNECT = 20


def unreachable(url: str, error: Exception) -> HostError:
    return HostError(
        "site_unreachable",
        f"The site gave no answer at {url}: {str(error) or type(error).__name__}",
        "Check that the web server and PHP are running. On an SSH host, TEST_WP_BASE_URL must be "
        "reachable from here, and SSL_CERT_FILE can name a private certificate authority.",
    )


def new_request(method: str, url: str, headers: httpx.Headers, body: bytes = b"") -> httpx.Request:
    target = httpx.URL(url)
    headers.setdefault("User-Agent", _USER_AGENT)
    headers.setdefault("Accept", "*/*")
    headers["Host"] = target.netloc.decode()
    extensions = {"timeout": {"connect": _SECONDS_TO_CONNECT}, "sni_hostname": target.host}
    # RFC 6761 says so, and browsers and curl follow it, but the system's resolver may not.
    if target.host.endswith(".localhost") and not _proxy_for(url):
        target = target.copy_with(host="127.0.0.1")
    return httpx.Request(method, target, headers=headers, content=body, extensions=extensions)


def new_transport(url: str) -> httpx.AsyncHTTPTransport:
    authorities = os.environ.get("SSL_CERT_FILE", "") if url.startswith("https:") else None
    try:
        return httpx.AsyncHTTPTransport(verify=_tls(authorities), proxy=_proxy_for(url))
    except (ValueError, httpx.InvalidURL):
        raise InvalidRequest("invalid_setting", UNUSABLE_PROXY, PROXY_REMEDY) from None


def _proxy_for(url: str) -> str | None:
    """By the variables that curl reads. Plain HTTP to this machine, as to an embedded site, is direct."""
    scheme, host = (target := httpx.URL(url)).scheme, target.host
    if scheme == "http" and (host in ("127.0.0.1", "localhost") or host.endswith(".localhost")):
        return None
    proxies = getproxies()
    proxy = None if proxy_bypass(host) else proxies.get(scheme) or proxies.get("all")
    return proxy and (proxy if "://" in proxy else f"http://{proxy}")


@cache
def _tls(authorities: str | None) -> ssl.SSLContext:
    # Loading the system's certificates takes as long as a request.
    if authorities is None:
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return ssl.create_default_context(cafile=authorities or None)


async def _request_headers(
    transport: httpx.AsyncHTTPTransport, url: str, authorization: str = ""
) -> httpx.Response:
    headers = httpx.Headers({"Authorization": authorization} if authorization else {})
    request = new_request("HEAD", f"{url}/wp-includes/css/dashicons.css", headers)
    try:
        response = await asyncio.wait_for(transport.handle_async_request(request), 60)
        await response.aread()
    except (httpx.TransportError, OSError, SOCKSError) as error:
        raise unreachable(url, error) from error
    return response


async def request_core_file(url: str, authorization: str) -> httpx.Response:
    """The headers with which the server at a host's address gives one of WordPress's files."""
    async with new_transport(url) as transport:
        return await _request_headers(transport, url, authorization)


def _import_http_client() -> None:
    import httpcore  # noqa: F401
    from anyio import connect_tcp  # noqa: F401
    from anyio._backends import _asyncio  # noqa: F401


class EarlyConnection:
    """Connects to the last run's web server while the next run's site is still being made.

    Runs never share a connection: what one plugin leaves on it would reach the other.
    """

    def __init__(self) -> None:
        self.address: str | None = None
        self._opening: asyncio.Task[None] | None = None
        self._transport: httpx.AsyncHTTPTransport | None = None

    def open(self) -> None:
        # A command's first request would wait for these imports, which can go on while its site starts.
        if "httpcore" not in sys.modules:
            asyncio.get_running_loop().run_in_executor(None, _import_http_client)
        if self.address and (not self._opening or self._opening.done()):
            self._transport = self._transport or new_transport(self.address)
            self._opening = asyncio.create_task(self._open(self._transport, self.address))

    async def _open(self, transport: httpx.AsyncHTTPTransport, address: str) -> None:
        with suppress(HostError):
            await _request_headers(transport, address)

    def take(self, url: str) -> httpx.AsyncHTTPTransport:
        if not (self._transport and url.startswith(f"{self.address}/")):
            return new_transport(url)
        transport, self._transport = self._transport, None
        return transport

    async def close(self) -> None:
        if self._opening:
            self._opening.cancel()
        if self._transport:
            await self._transport.aclose()


def early_connection() -> EarlyConnection:
    return shared(EarlyConnection, EarlyConnection)
