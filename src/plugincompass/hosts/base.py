"""What every kind of host offers. Nothing above this layer knows which kind it has."""

import asyncio
import hmac
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Literal
from urllib.parse import urlsplit

from plugincompass.models.events import Emit
from plugincompass.models.health import KeptSite, Usage
from plugincompass.models.problems import HostError, InvalidRequest
from plugincompass.models.result import SandboxName
from plugincompass.models.settings import Settings
from plugincompass.plugins.bundle import Bundle
from plugincompass.storage.processes import Completed

# Sites that are kept for good carry this date, so that one comparison serves all.
NEVER = datetime(2100, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Platform:
    """What a request asks to run on; None is the host's own."""

    php: str | None = None
    wordpress: str | None = None
    database: Literal["auto", "sqlite", "mysql"] = "auto"
    # What the plugin requires, for a host that may choose.
    least_php: str | None = None
    # Whether the run may want to move its sites' clocks.
    moves_clock: bool = False


@dataclass(frozen=True)
class Layout:
    """The part of a request's `site` that is fixed when a site is made."""

    table_prefix: str = "wp_"
    subfolder: str = ""
    multisite: bool = False
    subsite: bool = False

    @classmethod
    def of(cls, site: Mapping[str, Any]) -> "Layout":
        return cls(**{key: site[key] for key in site.keys() & vars(cls()).keys()})


@dataclass(frozen=True)
class SiteFacts:
    """Paths are the host's own."""

    id: str
    url: str
    secret: str
    multisite: bool
    table_prefix: str
    core_dir: str
    code_dir: str
    content_dir: str
    content_url: str
    error_log: str
    is_sqlite: bool = False
    # The Authorization header that the host's web server asks for, if any.
    authorization: str = field(default="", repr=False)
    # That of the network's first site, where `url` is its second one's.
    network_url: str = ""
    has_clock: bool = False

    @property
    def first_url(self) -> str:
        return self.network_url or self.url

    def login_url(self) -> str:
        return login_url(self.url, self.secret)

    def curl_cookie(self) -> str:
        """A line for curl's cookie file, which sends the secret to this site alone."""
        url = urlsplit(self.first_url)
        name = f"plugincompass-secret-{self.id}"
        return f"{url.hostname}\tFALSE\t{url.path or '/'}\tFALSE\t0\t{name}\t{self.secret}\n"


class Site(ABC):
    """A disposable WordPress site."""

    facts: SiteFacts
    sandbox: SandboxName = "none"
    # Why the host has stopped it. It is the cause of whatever else goes wrong from then on.
    stopped_for: HostError | None = None
    serves_after_run = False

    @abstractmethod
    async def deploy(self, bundle: Bundle, kind: Literal["plugins", "themes"] = "plugins") -> None:
        """Put a plugin's or a theme's files in the site's folder for those."""

    @abstractmethod
    async def run(self, line: str, env: Mapping[str, str], seconds: float) -> Completed:
        """Run a shell line in which `wp` is bound to this site."""

    @abstractmethod
    def private_path(self, name: str) -> str:
        """Where a shell line finds the file that `write_private` gives this name."""

    @abstractmethod
    async def write_private(self, name: str, content: bytes) -> None: ...

    @abstractmethod
    async def read_journal(self) -> bytes:
        """What the probe has written since the last call."""

    async def catch_up(self) -> None:  # noqa: B027
        """Wait for journal lines that are still on their way here."""

    async def expect_at_once(self, requests: int) -> None:  # noqa: B027
        """Have a worker for each of them, if the host can."""

    def interrupt_requests(self) -> bool:
        """End them as PHP's time limit would, which names their line. False if the host cannot."""
        return False

    @abstractmethod
    async def stop_requests(self) -> None:
        """End the requests that are still running, and be ready for the next."""

    async def end_programs(self) -> None:  # noqa: B027
        """Nothing more will be asked of it before `close`, so its own servers can give up their memory."""

    @abstractmethod
    async def close(self, keep_until: datetime | None) -> None:
        """Stop everything; keep the site until that time, or destroy it now."""


@dataclass(frozen=True)
class Recipe:
    """How to turn an empty site into a template; equal keys give equal templates."""

    key: str
    build: Callable[[Site], Awaitable[None]]
    # Loads the pages that a run will, on a clone that waits for one, until the event is set.
    warm_up: Callable[[Site, asyncio.Event], Awaitable[None]] | None = None
    has_plugins: bool = False
    layout: Layout = Layout()


@dataclass(frozen=True)
class Versions:
    php: str
    wordpress: str


class Lane(ABC):
    """A run's turn on a host."""

    versions: Versions
    # A web server that is up before the site is, and so can be connected to meanwhile.
    web_address: str | None = None
    # How many the audit may use side by side, beside the scenarios' site.
    audit_sites: int = 2
    # What took the place of a part that a real host has, such as "SQLite for MySQL".
    stand_ins: Sequence[str] = ()
    # The keys of a request's `site` that it cannot give, each with the reason.
    lacks: Mapping[str, str]

    @abstractmethod
    async def prepare(self, recipe: Recipe) -> None:
        """Build the recipe's template, unless the host has it."""

    @abstractmethod
    async def open_site(self, recipe: Recipe, probe: Mapping[str, Any], plugin: Bundle) -> Site:
        """Clone the template and deploy the plugin. `probe` configures the site's probe."""


@dataclass(frozen=True)
class ReopenedSite:
    site: Site
    lane: Lane
    # What WordPress calls the plugin that the site was made for.
    basename: str
    # As it stood before the site was reopened.
    expires: datetime


class Host(ABC):
    kind: Literal["embedded", "ssh"]

    @abstractmethod
    def lane(self, platform: Platform, emit: Emit) -> AbstractAsyncContextManager[Lane]:
        """Wait for a turn, first come first served."""

    @abstractmethod
    def visit(self, site_id: str) -> AbstractAsyncContextManager[str]:
        """Serve a kept site for as long as this is held. Gives a login link."""

    @abstractmethod
    def reopen(
        self, site_id: str, emit: Emit, *, moves_clock: bool = False
    ) -> AbstractAsyncContextManager[ReopenedSite]:
        """Take a lane, and a kept site for ourselves. However that ends, the site is kept anew."""

    @abstractmethod
    async def describe(self) -> str:
        """One line on a host that is ready; raises what stands in the way of one that is not."""

    @abstractmethod
    async def usage(self) -> Usage: ...

    @abstractmethod
    async def list_sites(self) -> list[KeptSite]: ...

    @abstractmethod
    async def delete_site(self, site_id: str) -> None: ...

    @abstractmethod
    async def cleanup(self) -> list[str]:
        """Remove the sites that have expired or were left half made, and give their names."""


def is_version(actual: str, wanted: str) -> bool:
    """8.2.1 is 8.2, and is not 8.20."""
    return f"{actual}.".startswith(f"{wanted}.")


def new_site_id() -> str:
    return f"test-{secrets.token_hex(6)}"


def login_url(site_url: str, secret: str) -> str:
    """A link that the site honours once, and that does not give its secret away."""
    nonce = secrets.token_hex(16)
    proof = hmac.new(secret.encode(), f"login:{nonce}".encode(), "sha256").hexdigest()
    return f"{site_url}/?plugincompass_login={nonce}.{proof}"


def expiry(settings: Settings) -> datetime:
    if not settings.auto_cleanup:
        return NEVER
    return datetime.now(UTC) + timedelta(seconds=settings.cleanup_delay)


def kept_until(timestamp: float, is_running: bool) -> datetime | None:
    """None for a site that is kept for good, or whose run has yet to end."""
    is_open_ended = timestamp > NEVER.timestamp() - 86400 or (
        is_running and timestamp < time.time()
    )
    return None if is_open_ended else datetime.fromtimestamp(timestamp, UTC)


def no_such_site(site_id: str) -> InvalidRequest:
    return InvalidRequest(
        "no_such_site",
        f"There is no site {site_id}; it may have expired.",
        "See plugincompass sites list, or run the test again.",
    )


def require_disk_space(free_bytes: int, settings: Settings) -> None:
    if free_bytes < settings.min_free_disk * 1_000_000:
        raise HostError(
            "disk_full",
            f"The host has {free_bytes // 1_000_000} MB free, and a run needs "
            f"{settings.min_free_disk} MB.",
            "Run `plugincompass cleanup`, free some space, or lower TEST_MIN_FREE_DISK.",
        )


def queue_timeout(settings: Settings, place: int) -> HostError:
    return HostError(
        "queue_timeout",
        f"No lane came free within {settings.queue_timeout:g} s: all {settings.max_concurrent} "
        f"are busy, and this run was number {place} in the queue.",
        "Run again later, or raise TEST_QUEUE_TIMEOUT or TEST_MAX_CONCURRENT.",
    )
