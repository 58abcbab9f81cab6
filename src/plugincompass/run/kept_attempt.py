"""An attempt on a kept site, which has the plugin and its data already."""

import asyncio
import base64
import io
import shlex
import tarfile
from datetime import datetime

from plugincompass.checks.replacing import replace_plugin
from plugincompass.checks.scenarios.lifecycle import activate
from plugincompass.checks.site.session import SiteSession
from plugincompass.checks.site.step import Step
from plugincompass.hosts.base import NEVER, ReopenedSite, Site
from plugincompass.hosts.php_code import GUARD
from plugincompass.models.problems import HostError
from plugincompass.models.result import RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.header import read_headers
from plugincompass.plugins.walking import MAX_BYTES
from plugincompass.run.attempt import Attempt
from plugincompass.run.context import RunContext
from plugincompass.source.markers import without_markers


class KeptAttempt(Attempt):
    def __init__(self, context: RunContext, plugin: Bundle, kept: ReopenedSite, *, syncs: bool):
        super().__init__(context, plugin)
        self._kept = kept
        self._syncs = syncs

    async def run(self) -> RunResult:
        result, expires = await super().run(), self._kept.expires
        if result.cleanup_scheduled and result.cleanup_scheduled < expires:
            result.cleanup_scheduled = None if expires >= NEVER else expires
        return result

    async def _first_site(self) -> Site:
        return self._kept.site

    async def _leave(self, site: Site, keep_until: datetime | None) -> None:
        """The host keeps a reopened site, also when its run is stopped."""

    async def _start_plugin(self, session: SiteSession) -> str | None:
        if not self._syncs:
            return None
        facts = session.site.facts
        # A sync that was stopped half way leaves no folder.
        folder = shlex.quote(f"{facts.content_dir}/plugins/{self.plugin.slug}")
        # What the earlier files logged is no evidence against these.
        empty_log = shlex.quote(GUARD if facts.error_log.endswith(".php") else "")
        await Step(session).command(
            f"mkdir -p {folder}; printf %s {empty_log} > {shlex.quote(facts.error_log)}"
        )
        await replace_plugin(session, await self._deployed)
        is_active = any(
            plugin.file == self.plugin.basename and plugin.status == "active"
            for plugin in await session.list_plugins()
        )
        if not (is_active or await activate(session)):
            return "The plugin could not be activated."
        return await self._load_pages(session)


async def plugin_on(kept: ReopenedSite, seconds: float) -> Bundle:
    """The files that the site runs, which the author's may no longer be."""
    slug, _, main_file = kept.basename.partition("/")
    folder = shlex.quote(f"{kept.site.facts.content_dir}/plugins/{slug}")
    done = await kept.site.run(f"cd {folder} && tar -czf - . | base64", {}, seconds)
    files = await asyncio.to_thread(_files_in, done.stdout) if not done.truncated else {}
    if main_file not in files:
        cause = "They are too large." if done.truncated else done.stderr[-300:]
        raise HostError(
            "host_trouble",
            f"The plugin's files could not be read from the site. {cause}".strip(),
            "Leave sync on, which copies them there again.",
        )
    return Bundle(slug, main_file, read_headers(files[main_file]), files)


def _files_in(encoded: str) -> dict[str, bytes]:
    files, room = {}, MAX_BYTES
    try:
        with tarfile.open(fileobj=io.BytesIO(base64.b64decode(encoded))) as archive:
            for entry in archive:
                if (room := room - entry.size) < 0:
                    return {}
                if entry.isfile() and (stream := archive.extractfile(entry)):
                    # Latin-1 gives every byte back as it was.
                    text = without_markers(stream.read().decode("latin-1"))
                    files[entry.name.removeprefix("./")] = text.encode("latin-1")
    except (ValueError, EOFError, tarfile.TarError):
        return {}
    return files
