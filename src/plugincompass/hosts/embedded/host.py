"""The embedded host: lanes, templates and sites on this machine."""

import asyncio
import secrets
import shutil
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from plugincompass.hosts.base import (
    Host,
    Lane,
    Platform,
    Recipe,
    Site,
    Versions,
    new_site_id,
    no_such_site,
    require_disk_space,
)
from plugincompass.hosts.embedded.archive import archive_dir
from plugincompass.hosts.embedded.folder import SiteFolder
from plugincompass.hosts.embedded.lanes import live_tickets, take_lane
from plugincompass.hosts.embedded.records import (
    RECORD,
    SiteRecord,
    kept_sites,
    reap_expired,
    remove_if_idle,
    templates_of,
)
from plugincompass.hosts.embedded.runtime import Runtime, open_runtime
from plugincompass.hosts.embedded.site import EmbeddedSite
from plugincompass.models.events import Emit, PhaseStarted, ignore_event
from plugincompass.models.health import KeptSite, Usage
from plugincompass.models.problems import HostError
from plugincompass.models.settings import Settings
from plugincompass.plugins.bundle import Bundle
from plugincompass.storage.locks import build_once, is_built
from plugincompass.storage.pruning import in_use, prune

# Few enough to be gone before the run ends, and more than the one site that it adds.
_REAPED_PER_RUN = 10


class EmbeddedHost(Host):
    kind = "embedded"

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.sites = settings.state_dir / "sites"
        self.templates = settings.cache_dir / "templates"

    @asynccontextmanager
    async def lane(self, platform: Platform, emit: Emit) -> AsyncIterator[Lane]:
        self.sites.mkdir(mode=0o700, parents=True, exist_ok=True)
        require_disk_space(shutil.disk_usage(self.sites).free, self.settings)
        async with self.lane_out_of_turn(platform, emit) as lane:
            emit(PhaseStarted(phase="queue", message="Taking a lane"))
            async with take_lane(self.settings, emit):
                reaping = asyncio.create_task(
                    asyncio.to_thread(reap_expired, self.sites, _REAPED_PER_RUN)
                )
                yield lane
        await reaping

    @asynccontextmanager
    async def lane_out_of_turn(
        self, platform: Platform, emit: Emit
    ) -> AsyncIterator["EmbeddedLane"]:
        async with open_runtime(self.settings, platform, emit) as runtime, AsyncExitStack() as held:
            yield EmbeddedLane(self, platform, runtime, held, emit)

    @asynccontextmanager
    async def visit(self, site_id: str) -> AsyncIterator[str]:
        root = self._root(site_id)
        record = SiteRecord.model_validate_json((root / RECORD).read_bytes())
        template = SiteFolder(self.templates / record.template)
        async with open_runtime(self.settings, record.platform, ignore_event) as runtime:
            site = EmbeddedSite(SiteFolder(root), record, runtime, template)
            try:
                if not site.claim():
                    raise _in_use(site_id)
                await site.start()
                yield site.facts.login_url()
            finally:
                await site.stop()

    def prune_templates(self) -> None:
        prune(self.templates, self.settings.cache_limit * 10**6, lambda: templates_of(self.sites))

    async def describe(self) -> str:
        if is_built(archive_dir(self.settings.cache_dir)):
            return "WordPress is in the cache, and runs work offline."
        return "The first run fetches WordPress, and PHP if there is none, into the cache."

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
            raise _in_use(site_id)

    async def cleanup(self) -> list[str]:
        reaped = await asyncio.to_thread(reap_expired, self.sites)
        if self.templates.exists():
            await asyncio.to_thread(self.prune_templates)
        return reaped


def _in_use(site_id: str) -> HostError:
    return HostError(
        "site_in_use",
        f"The site {site_id} is running or open elsewhere.",
        "Wait for its run to end, or close it there.",
    )


class EmbeddedLane(Lane):
    def __init__(
        self,
        host: EmbeddedHost,
        platform: Platform,
        runtime: Runtime,
        held: AsyncExitStack,
        emit: Emit,
    ):
        self.versions = Versions(runtime.php.version, runtime.wordpress_version)
        self._host = host
        self._platform = platform
        self.runtime = runtime
        self._held = held
        self._emit = emit
        self._multisite = bool(host.settings.multisite)

    def _template(self, recipe: Recipe) -> Path:
        return self._host.templates / self.runtime.template_name(recipe.key, self._multisite)

    def _new_record(self, **fields: Any) -> SiteRecord:
        # Expired from the start: only its lock keeps it, so a killed run's site is reaped.
        return SiteRecord(
            id=new_site_id(),
            secret=secrets.token_hex(32),
            multisite=self._multisite,
            platform=self._platform,
            expires=datetime.now(UTC),
            **fields,
        )

    async def prepare(self, recipe: Recipe) -> None:
        async def build(root: Path) -> None:
            self._emit(PhaseStarted(phase="template", message="Installing WordPress (once)"))
            site = EmbeddedSite(SiteFolder(root), self._new_record(), self.runtime, None)
            site.folder.create(self.runtime, None)
            try:
                await site.start()
                await recipe.build(site)
                await site.settle_database()
            finally:
                await site.stop()
            await asyncio.to_thread(self._host.prune_templates)

        await self._held.enter_async_context(in_use(self._template(recipe)))
        await build_once(self._template(recipe), build)

    async def open_site(self, recipe: Recipe, probe: Mapping[str, Any], plugin: Bundle) -> Site:
        template = SiteFolder(self._template(recipe))
        record = self._new_record(plugin=plugin.slug, template=template.root.name, probe=probe)
        folder = SiteFolder(self._host.sites / record.id)
        folder.root.mkdir()
        site = EmbeddedSite(folder, record, self.runtime, template)
        try:
            site.claim()
            record.save(folder.root)
            await asyncio.to_thread(folder.create, self.runtime, template)
            await site.deploy(plugin)
            await site.start()
        except BaseException:
            await site.close(None)
            raise
        return site
