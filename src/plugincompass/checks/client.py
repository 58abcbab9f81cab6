"""HTTP to one site. Its secret goes nowhere else."""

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


class ConnectionDropped(HostError):
    pass


@cache
def _tls(is_needed: bool) -> ssl.SSLContext:
    # Loading the system's certificates takes as long as a request.
    return ssl.create_default_context() if is_needed else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class SiteClient:
    def __init__(self, site: SiteFacts) -> None:
        self._site = site
        self._transport = httpx.AsyncHTTPTransport(verify=_tls(site.url.startswith("https:")))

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
        target = httpx.URL(url)
        sent = httpx.Headers({"User-Agent": _USER_AGENT, "Accept": "*/*"}, encoding="utf-8")
        sent.update(httpx.Headers(headers, encoding="utf-8"))
        sent["Host"] = target.netloc.decode()
        sent["X-PluginCompass-Secret"] = self._site.secret
        extensions = {"timeout": {"connect": _SECONDS_TO_CONNECT}, "sni_hostname": target.host}
        # RFC 6761 says so, and browsers and curl follow it, but the system's resolver may not.
        if target.host.endswith(".localhost"):
            target = target.copy_with(host="127.0.0.1")
        request = httpx.Request(method, target, headers=sent, content=body, extensions=extensions)
        try:
            response = await self._transport.handle_async_request(request)
        except (httpx.TransportError, ssl.SSLError) as error:
            raise ConnectionDropped(
                "site_unreachable",
                f"The site gave no answer at {url}: {error or type(error).__name__}",
                "Check that the web server and PHP are running, then run again.",
            ) from error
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
