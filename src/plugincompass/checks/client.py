"""HTTP to one site. Its secret goes nowhere else."""

import asyncio
import random
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import httpx

from plugincompass.checks.transport import early_connection, new_request, unreachable
from plugincompass.hosts.base import SiteFacts
from plugincompass.models.problems import InvalidRequest
from plugincompass.storage.processes import MAX_OUTPUT_BYTES

ANONYMOUS = "anonymous"
ADMINISTRATOR = "administrator"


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


class SiteClient:
    def __init__(self, site: SiteFacts) -> None:
        self._site = site
        self._transport = early_connection().take(site.url)

    async def close(self) -> None:
        await self._transport.aclose()

    def absolute(self, url: str) -> str:
        return url if self.is_own(url) else f"{self._site.url}/{url.lstrip('/')}"

    def within_site(self, url: str) -> str:
        if not self.is_own(address := self.absolute(url)):
            hint = "Give a path within it."
            raise InvalidRequest("invalid_url", f"{url} leaves the test site.", hint)
        return address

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
        request = new_request(method, url, sent, body)
        try:
            response = await self._transport.handle_async_request(request)
        except (httpx.TransportError, ssl.SSLError) as error:
            raise unreachable(url, error) from error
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
