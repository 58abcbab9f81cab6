"""Collects what a browser context complains of."""

import asyncio
import re
import time
from collections import defaultdict, deque
from contextlib import suppress
from importlib.resources import files

from playwright.async_api import (
    BrowserContext,
    ConsoleMessage,
    Error,
    Page,
    Request,
    Response,
    WebError,
    WebSocket,
)

from plugincompass.checks.site import front
from plugincompass.checks.site.client import SiteClient
from plugincompass.findings.browser_errors import BrowserError, thrown
from plugincompass.findings.records import Frame
from plugincompass.hosts.proxy import Proxy

WATCHING_SCRIPT = "".join(
    (files(__package__) / name).read_text() for name in ("syntax_errors.js", "senders.js")
)
_SENDER = re.compile(r"plugincompass-sender (\S+)\n(.*)", re.S)
_SYNTAX_PLACE = re.compile(r"plugincompass-syntax (\d{1,9}) ([^#]*)")
_MOST_ERRORS = 200
_SECONDS_FOR_A_REPLY = 2
# A script's handler runs as soon as its call has failed.
_SECONDS_TO_COMPLAIN = 0.5
# Leaving a page cancels its requests.
_CANCELLED = re.compile(r"ABORTED|cancel|BLOCKED_BY_ORB|NS_ERROR_FAILURE", re.I)
_UNREACHABLE = re.compile(r"CONNECTION_|EMPTY_RESPONSE|NET_RESET|NAME_NOT_RESOLVED|ERR_CERT")


class Watcher:
    def __init__(self, context: BrowserContext, client: SiteClient, proxy: Proxy) -> None:
        self.errors: list[BrowserError] = []
        self.blocked_scripts: list[str] = []
        self.host_trouble: str | None = None
        self.cached_url: str | None = None
        self.has_crashed = False
        self.documents: dict[str, Response] = {}
        self._client = client
        self._proxy = proxy
        self._pending: set[Request] = set()
        # The last that a script made to a host that is not allowed, and when it failed.
        self._blocked_call, self._blocked_at = "", 0.0
        self._syntax_place: Frame | None = None
        # By address: the stacks that have asked for it, until their requests are seen.
        self._stacks: defaultdict[str, deque[str]] = defaultdict(deque)
        self._senders: dict[Request, str] = {}
        self._refusals: list[tuple[BrowserError, Response]] = []
        self._idle = asyncio.Event()
        self._idle.set()
        context.on("request", self._on_request)
        context.on("requestfinished", self._on_end)
        context.on("requestfailed", self._on_failure)
        context.on("response", self._on_response)
        context.on("console", self._on_console)
        context.on("weberror", self._on_exception)
        context.on("page", self._on_page)

    async def wait_until_idle(self, seconds: float) -> None:
        """A page that polls is never idle, so running out of time is no failure."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._idle.wait(), seconds)

    async def wait_for_scripts(self) -> bool:
        """Whether any was still loading."""
        loading = {one for one in self._pending if one.resource_type in ("script", "stylesheet")}
        while loading & self._pending:
            await asyncio.sleep(0.01)
        return bool(loading)

    async def read_refusals(self) -> None:
        """Gives each failed request the start of its reply, while the page still has it."""
        while self._refusals:
            error, response = self._refusals.pop()
            with suppress(Error, TimeoutError):
                reply = await asyncio.wait_for(response.body(), _SECONDS_FOR_A_REPLY)
                error.reply = reply[:20_000].decode(errors="replace")

    def _note(self, error: BrowserError) -> None:
        if len(self.errors) < _MOST_ERRORS:
            if time.monotonic() < self._blocked_at + _SECONDS_TO_COMPLAIN:
                error.blocked_call = self._blocked_call
            self.errors.append(error)

    def is_blocked(self, url: str) -> bool:
        url = re.sub("^ws", "http", url)
        with suppress(ValueError):
            is_open = self._client.is_own(url) or self._proxy.allowed.has(url)
            return url.startswith("http") and not is_open
        return False

    def _on_page(self, page: Page) -> None:
        page.on("crash", self._on_crash)
        page.on("websocket", self._on_socket)

    def _on_socket(self, socket: WebSocket) -> None:
        self._on_failed_call(socket.url)
        socket.on("socketerror", lambda _: self._on_failed_call(socket.url))

    def _on_failed_call(self, url: str) -> None:
        if self.is_blocked(url):
            self._blocked_call, self._blocked_at = url.partition("?")[0], time.monotonic()

    def _on_request(self, request: Request) -> None:
        if request.resource_type in ("xhr", "fetch") and (stacks := self._stacks.get(request.url)):
            self._senders[request] = stacks.popleft()
        # The first request of a new tab has no frame yet, and leaves no page.
        with suppress(Error):
            if request.is_navigation_request() and not request.frame.parent_frame:
                self._pending.clear()
        if self._client.is_own(request.url):
            self._pending.add(request)
            self._idle.clear()
        elif self.is_blocked(request.url) and request.resource_type == "script":
            self.blocked_scripts.append(request.url.partition("?")[0])

    def _on_end(self, request: Request) -> None:
        self._pending.discard(request)
        self._senders.pop(request, None)
        if not self._pending:
            self._idle.set()

    def _on_failure(self, request: Request) -> None:
        self._on_end(request)
        failure = request.failure or ""
        if request.resource_type in ("xhr", "fetch", "eventsource"):
            self._on_failed_call(request.url)
        if self._client.is_own(request.url) and _UNREACHABLE.search(failure):
            self.host_trouble = f"{failure} at {request.url}"
        elif self._client.is_own(request.url) and not _CANCELLED.search(failure):
            self._note(BrowserError("request", failure, [Frame(request.url, 0)]))

    def _on_response(self, response: Response) -> None:
        url, request = response.url, response.request
        if not self._client.is_own(url):
            return
        if response.headers.get(front.ANSWERS, front.NO_QUESTION) != front.NO_QUESTION:
            self.cached_url = url
        if response.status in (502, 503, 504) and "x-plugincompass-request" not in response.headers:
            self.host_trouble = f"HTTP {response.status} at {url}"
        elif request.is_navigation_request():
            self.documents[url] = response
        elif response.status >= 400 and not re.search(r"/favicon\.\w+($|\?)", url):
            asked = request.resource_type in ("xhr", "fetch")
            detail = request.post_data_buffer or b"" if asked else b""
            kind = "request" if asked else "asset"
            error = BrowserError(kind, f"HTTP {response.status}", [Frame(url, 0)], detail[:2000])
            if asked and len(self.errors) < _MOST_ERRORS:
                error.sender = thrown(self._senders.get(request, ""))
                self._refusals.append((error, response))
            self._note(error)

    def _on_console(self, message: ConsoleMessage) -> None:
        if message.type == "debug" and (told := _SYNTAX_PLACE.match(message.text)):
            self._syntax_place = Frame(told[2], int(told[1]))
        if message.type == "debug" and (told := _SENDER.match(message.text)):
            self._stacks[told[1]].append(told[2])
        # Failed requests are heard of above, with more detail.
        is_new = message.type == "error" and not message.text.startswith("Failed to load resource")
        if is_new and not self._tells_of_blocked_call(message.text):
            place = message.location
            self._note(
                BrowserError("console", message.text, [Frame(place["url"], place["line"] + 1)])
            )

    def _tells_of_blocked_call(self, text: str) -> bool:
        """Whether it is the browser's own complaint about a connection that we refused."""
        urls = re.findall(r"(?:http|ws)s?://[^\s'\"]+", text)
        blocked = next(filter(self.is_blocked, urls), "").rstrip(".")
        if blocked and re.search("CORS|Refused to|WebSocket|MIME|establish a connection", text):
            self._on_failed_call(blocked)
            return True
        return text.startswith(("WebRTC: ICE failed", "WebTransportError"))

    def _on_exception(self, raised: WebError) -> None:
        error, place = raised.error, raised.location
        exception = thrown(error.stack or "")
        exception.message = ": ".join(filter(None, (error.name, error.message)))
        # A syntax error has no stack, and the page has told its place just before.
        told, self._syntax_place = self._syntax_place, None
        if not exception.columns:
            # Firefox's own complaints come this way too.
            if self._tells_of_blocked_call(exception.message):
                return
            exception.stack = [told or Frame(place["url"], place["line"] + 1)]
        self._note(exception)

    def _on_crash(self, _: object) -> None:
        self.has_crashed = True
