"""A dependency from a URL, which is asked on every run whether its file has changed."""

import asyncio
import time
from pathlib import Path

from pydantic import BaseModel

from plugincompass.models.events import Emit
from plugincompass.models.result import Finding
from plugincompass.models.settings import Settings
from plugincompass.plugins.dependency import (
    Dependency,
    Manifest,
    cached_instead,
    not_fetched,
    read_downloaded_manifest,
)
from plugincompass.plugins.downloads import download, folder_for, hold, read_record, write_record
from plugincompass.plugins.fetching import Reply, Unreachable, Unusable, shown
from plugincompass.storage.locks import locked


class _Visit(BaseModel):
    """The last request for the URL, and the last file that it gave."""

    ended: float = 0
    failure: str | None = None
    checksum: str = ""
    conditions: dict[str, str] = {}
    manifest: Manifest | None = None


async def from_url(
    slug: str, url: str, settings: Settings, emit: Emit
) -> tuple[Dependency, list[Finding]]:
    folder, began = folder_for(settings, "url", slug, url), time.time()
    record = folder / "visit.json"
    async with locked(folder / "visit.lock"):
        visit = read_record(record, _Visit) or _Visit()
        held = hold(folder / f"{visit.checksum}.zip")
        found = Dependency(visit.manifest, held) if visit.manifest and held else None
        # Runs that waited for the lock share the outcome of the one that had it.
        if not (began <= visit.ended <= time.time() and (found or visit.failure)):
            try:
                found = await _refresh(slug, url, folder, visit, found, emit)
                visit.failure = None
            except Unreachable as cause:
                visit.failure = str(cause)
            except Unusable as cause:
                raise not_fetched(slug, cause) from cause
            visit.ended = time.time()
            write_record(record, visit)
    if not found:
        raise not_fetched(slug, Unreachable(visit.failure))
    return found, [cached_instead(found, Unreachable(visit.failure))] if visit.failure else []


async def _refresh(
    slug: str, url: str, folder: Path, visit: _Visit, cached: Dependency | None, emit: Emit
) -> Dependency:
    conditions = visit.conditions if cached else {}
    async with download(url, folder / "next.zip", slug, emit, conditions) as draft:
        if cached and draft.reply.status == 304:
            return cached
        if draft.reply.status != 200:
            raise Unusable(f"{shown(url)} answered {draft.reply.status}")
        checksum = await asyncio.to_thread(draft.checksum, "sha256")
        visit.conditions = _conditions(draft.reply)
        if cached and checksum == visit.checksum:
            return cached
        visit.manifest = await asyncio.to_thread(read_downloaded_manifest, draft.path, slug)
        visit.checksum = checksum
        # Named by content, since another run may be about to load the former file.
        path = folder / f"{checksum}.zip"
        return Dependency(visit.manifest, hold(path) or draft.publish(path))


def _conditions(reply: Reply) -> dict[str, str]:
    tag, modified = reply.headers.get("ETag"), reply.headers.get("Last-Modified")
    # A file that changed in the second of the reply may change again with the same date.
    if modified and modified == reply.headers.get("Date"):
        return {}
    if tag and tag.isascii():
        return {"If-None-Match": tag}
    return {"If-Modified-Since": modified} if modified and modified.isascii() else {}
