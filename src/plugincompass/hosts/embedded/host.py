"""The embedded host: lanes, templates and sites on this machine."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path

from plugincompass.hosts.base import (
    Host,
    Platform,
    ReopenedSite,
    expiry,
    login_url,
    no_such_site,
    require_disk_space,
)
from plugincompass.hosts.embedded.archive import archive_dir
from plugincompass.hosts.embedded.cloning import (
    EmbeddedLane,
    prune_templates,
    sites_dir,
    templates_dir,
)
from plugincompass.hosts.embedded.folder import SiteFolder
from plugincompass.hosts.embedded.lanes import take_lane
from plugincompass.hosts.embedded.records import (
    RECORD,
    SiteRecord,
    kept_sites,
    reap_expired,
    remove_if_idle,
)
from plugincompass.hosts.embedded.runtime import open_runtime
from plugincompass.hosts.embedded.site import EmbeddedSite
from plugincompass.hosts.embedded.visiting import in_use, taking_a_turn, visiting
from plugincompass.models.events import Emit, PhaseStarted, ignore_event
from plugincompass.models.health import KeptSite, Usage
from plugincompass.models.settings import Settings
from plugincompass.storage.locks import is_built
from plugincompass.storage.shared_resources import expects_more_runs
from plugincompass.storage.tickets import live_tickets

# Few enough to be gone before the run ends, and more than the one site that it adds.
_REAPED_PER_RUN = 10


def audit_sites(cores: int, other_runs: int) -> int:
    """A run's share of the cores. Past four, checks would mostly wait for those that they follow."""
    return 1 if other_runs >= cores else max(2, min(4, cores // (other_runs + 1)))


class EmbeddedHost(Host):
    kind = "embedded"

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.sites = sites_dir(settings)
        self.templates = templates_dir(settings)

    @asynccontextmanager
    async def lane(self, platform: Platform, emit: Emit) -> AsyncIterator[EmbeddedLane]:
        self.sites.mkdir(mode=0o700, parents=True, exist_ok=True)
        require_disk_space(shutil.disk_usage(self.sites).free, self.settings)
        async with self.lane_out_of_turn(platform, emit) as lane:
            lane.uses_spares = expects_more_runs()
            emit(PhaseStarted(phase="queue", message="Taking a lane"))
            async with take_lane(self.settings, emit):
                others = live_tickets(self.settings.state_dir / "lanes") - 1
                lane.audit_sites = audit_sites(os.cpu_count() or 2, others)
                reaping = asyncio.create_task(
                    asyncio.to_thread(reap_expired, self.sites, _REAPED_PER_RUN)
                )
                yield lane
            # On a busy host this would only take time from other runs.
            if lane.uses_spares and not live_tickets(self.settings.state_dir / "lanes"):
                lane.stock_spares()
        await reaping

    @asynccontextmanager
    async def lane_out_of_turn(self, platform: Platform, emit: Emit) -> AsyncIterator[EmbeddedLane]:
        async with open_runtime(self.settings, platform, emit) as runtime, AsyncExitStack() as held:
            yield EmbeddedLane(self.settings, platform, runtime, held, emit)

    @asynccontextmanager
    async def visit(self, site_id: str) -> AsyncIterator[str]:
        root = self._root(site_id)
        record = self._record(site_id)
        template = SiteFolder(self.templates / record.template)
        async with open_runtime(self.settings, _platform_of(record, root), ignore_event) as runtime:

            def new_site() -> EmbeddedSite:
                folder, latest = SiteFolder(root), self._record(site_id)
                return EmbeddedSite(folder, latest, runtime, template, self.settings)

            async with visiting(root, new_site) as address:
                yield login_url(address, record.secret)

    @asynccontextmanager
    async def reopen(
        self, site_id: str, emit: Emit, *, moves_clock: bool = False
    ) -> AsyncIterator[ReopenedSite]:
        platform = _platform_of(self._record(site_id), self._root(site_id))
        platform = replace(platform, moves_clock=moves_clock or platform.moves_clock)
        async with self.lane(platform, emit) as lane:
            # It may have been renewed or removed while we queued.
            record, folder = self._record(site_id), SiteFolder(self._root(site_id))
            template = SiteFolder(self.templates / record.template)
            site = EmbeddedSite(folder, record, lane.runtime, template, self.settings)
            async with taking_a_turn(site):
                try:
                    await site.start_again()
                    yield ReopenedSite(site, lane, record.probe["plugin"], record.expires)
                finally:
                    await site.close(max(record.expires, expiry(self.settings)))

    def _record(self, site_id: str) -> SiteRecord:
        record = SiteRecord.model_validate_json((self._root(site_id) / RECORD).read_bytes())
        # A spare that waits for a run is nobody's site.
        if not record.plugin:
            raise no_such_site(site_id)
        return record

    async def describe(self) -> str:
        if is_built(archive_dir(self.settings.cache_dir)):
            return "WordPress is in the cache, and runs work offline."
        return "The first run fetches WordPress, and the servers that are missing, into the cache."

    async def usage(self) -> Usage:
        import psutil

        self.sites.mkdir(mode=0o700, parents=True, exist_ok=True)
        return Usage(
            lanes=self.settings.max_concurrent,
            runs=live_tickets(self.settings.state_dir / "lanes"),
            disk_free=shutil.disk_usage(self.sites).free,
            memory_available=psutil.virtual_memory().available,
        )

    def _root(self, site_id: str) -> Path:
        if not (site_id.replace("-", "").isalnum() and (self.sites / site_id / RECORD).exists()):
            raise no_such_site(site_id)
        return self.sites / site_id

    async def list_sites(self) -> list[KeptSite]:
        return await asyncio.to_thread(kept_sites, self.sites)

    async def delete_site(self, site_id: str) -> None:
        if not await asyncio.to_thread(remove_if_idle, self._root(site_id)):
            raise in_use(site_id)

    async def cleanup(self) -> list[str]:
        reaped = await asyncio.to_thread(reap_expired, self.sites)
        if self.templates.exists():
            await asyncio.to_thread(prune_templates, self.settings)
        return reaped


def _platform_of(record: SiteRecord, root: Path) -> Platform:
    """A site stays on the database that it was made on, whatever this machine has since got."""
    if (SiteFolder(root).database / ".ht.sqlite").exists():
        return replace(record.platform, database="sqlite")
    return record.platform
