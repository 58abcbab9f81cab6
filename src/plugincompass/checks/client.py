"""HTTP to one site. Its secret goes nowhere else."""

import asyncio
import os
import random
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import urlsplit

import httpx

from plugincompass.hosts.base import SiteFacts
from plugincompass.models.problems import HostError
from plugincompass.storage.processes import MAX_OUTPUT_BYTES

ANONYMOUS = "anonymous"
ADMINISTRATOR = "administrator"
_USER_AGENT = "Mozilla/5.0 (compatible; PluginCompass)"
_SECONDS_TO_CONNECT = 20


def role_named(user: str) -> str:
    return ADMINISTRATOR if user == "admin" else user


@dataclass(frozen=True)
class Visit:
    """A request to make. `url` is relative to the site."""

    url: str
    method: str = "GET"
    user: str = ANONYMOUS
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)
    follow: bool = True
    # A redirect with this status is the answer, and is not followed.
    stop_at: int | None = None


@dataclass
class Page:
    """What came back. Status 0: the request was stopped before it answered."""

    url: str
    status: int = 0
    text: str = ""
    headers: httpx.Headers = field(default_factory=httpx.Headers)
    truncated: bool = False
    redirect_loop: bool = False

    @property
    def request_id(self) -> str:
        """Empty when WordPress had no part in the answer, as for a static file."""
        return str(self.headers.get("x-plugincompass-request", ""))

    @property
    def is_login(self) -> bool:
        return urlsplit(self.url).path.endswith("/wp-login.php")


def _unreachable(url: str, error: Exception) -> HostError:
    return HostError(
        "site_unreachable",
        f"The site gave no answer at {url}: {str(error) or type(error).__name__}",
        "Check that the web server and PHP are running. On an SSH host, TEST_WP_BASE_URL must be "
        "reachable from here, and SSL_CERT_FILE can name a private certificate authority.",
    )


def _request(method: str, url: str, headers: httpx.Headers, body: bytes = b"") -> httpx.Request:
    target = httpx.URL(url)
    headers.setdefault("User-Agent", _USER_AGENT)
    headers.setdefault("Accept", "*/*")
    headers["Host"] = target.netloc.decode()
    extensions = {"timeout": {"connect": _SECONDS_TO_CONNECT}, "sni_hostname": target.host}
    # RFC 6761 says so, and browsers and curl follow it, but the system's resolver may not.
    if target.host.endswith(".localhost"):
        target = target.copy_with(host="127.0.0.1")
    return httpx.Request(method, target, headers=headers, content=body, extensions=extensions)


def _transport(url: str) -> httpx.AsyncHTTPTransport:
    authorities = os.environ.get("SSL_CERT_FILE", "") if url.startswith("https:") else None
    return httpx.AsyncHTTPTransport(verify=_tls(authorities))


async def web_server_of(url: str) -> str:
    """What the server at a host's address calls itself, in lower case."""
    async with _transport(url) as transport:
        request = _request("HEAD", f"{url}/wp-includes/css/dashicons.css", httpx.Headers())
        try:
            response = await asyncio.wait_for(transport.handle_async_request(request), 60)
        except (httpx.TransportError, OSError) as error:
            raise _unreachable(url, error) from error
        return str(response.headers.get("server", "")).lower()


@cache
def _tls(authorities: str | None) -> ssl.SSLContext:
    # Loading the system's certificates takes as long as a request.
    if authorities is None:
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return ssl.create_default_context(cafile=authorities or None)


class SiteClient:
    def __init__(self, site: SiteFacts) -> None:
        self._site = site
        self._transport = _transport(site.url)

    async def close(self) -> None:
        await self._transport.aclose()

    def absolute(self, url: str) -> str:
        return url if self.is_own(url) else f"{self._site.url}/{url.lstrip('/')}"

    def is_own(self, url: str) -> bool:
        try:
            plain = str(httpx.URL(url).copy_with(query=None, fragment=None))
        except httpx.InvalidURL:
            return False
        return f"{plain}/".startswith(f"{httpx.URL(self._site.url)}".rstrip("/") + "/")

    async def send(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> Page:
        """Wait out a host that has no PHP worker to spare. It has done nothing with the request."""
        pause = 0.02
        while (
            "x-plugincompass-busy" in (page := await self._send(method, url, headers, body)).headers
        ):
            await asyncio.sleep(random.uniform(pause, 2 * pause))
            pause = min(1.5 * pause, 0.15)
        return page

    async def _send(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> Page:
        sent = httpx.Headers(headers, encoding="utf-8")
        sent["X-PluginCompass-Secret"] = self._site.secret
        sent["X-PluginCompass-Patient"] = "1"
        request = _request(method, url, sent, body)
        try:
            response = await self._transport.handle_async_request(request)
        except (httpx.TransportError, ssl.SSLError) as error:
            raise _unreachable(url, error) from error
        page = Page(url, response.status_code, headers=response.headers)
        content = bytearray()
        try:
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > MAX_OUTPUT_BYTES:
                    page.truncated = True
                    break
        # A plugin can send a wrong Content-Length or Content-Encoding; the journal tells the rest.
        except httpx.RequestError:
            page.truncated = True
        finally:
            await response.aclose()
        page.text = content.decode(response.encoding or "utf-8", errors="replace")
        return page
