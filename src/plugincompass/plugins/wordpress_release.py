"""A release of WordPress from wordpress.org, as a cached zip."""

import asyncio
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from plugincompass.models.events import Emit
from plugincompass.models.problems import HostError, InvalidRequest
from plugincompass.models.settings import Settings
from plugincompass.plugins.directory_api import ask
from plugincompass.plugins.downloads import Draft, Held, download, folder_for, hold, prune_downloads
from plugincompass.plugins.fetching import Unreachable, Unusable, fetch_answer, shown
from plugincompass.plugins.versions import (
    WORDPRESS_NUMBER,
    WORDPRESS_RELEASE,
    is_stable,
    newest_first,
    release_name,
)
from plugincompass.storage.locks import locked

_WHAT_TO_PASS = "Give a release such as 6.4.3, latest, or a WordPress folder or zip."

# Callers get a plain path, so its zip is kept from pruning for as long as this process lives.
_in_use: dict[Path, Held] = {}


async def fetch_wordpress(version: str, settings: Settings, emit: Emit) -> tuple[str, Path]:
    """Offline, `latest` is the newest release in the cache."""
    if not re.fullmatch(WORDPRESS_RELEASE, version):
        raise _unknown(version)
    version = release_name(version)
    folder = folder_for(settings, settings.directory_url, "core")
    try:
        held = hold(_zip_of(folder, version)) or await _fetch(version, folder, settings, emit)
    except Unreachable as cause:
        if version != "latest" or not (cached := _newest_cached(folder)):
            raise HostError(
                "wordpress_unavailable",
                f"WordPress {version} cannot be fetched, and is not cached: {cause}.",
                "Check the network and run again, or give a WordPress folder or zip."
                + (
                    f" Cached are: {', '.join(held_here)}."
                    if (held_here := _cached_versions(folder))
                    else ""
                ),
            ) from cause
        held = cached
    except Unusable as cause:
        raise HostError(
            "wordpress_download_failed",
            f"WordPress {version} could not be downloaded: {cause}.",
            "Run again, or give a WordPress folder or zip.",
        ) from cause
    _in_use[held.path] = held
    await asyncio.to_thread(prune_downloads, settings)
    return _version_of(held.path), held.path


def _zip_of(folder: Path, version: str) -> Path:
    return folder / f"wordpress-{version}.zip"


def _version_of(path: Path) -> str:
    return path.stem.removeprefix("wordpress-")


def _cached_versions(folder: Path) -> list[str]:
    return newest_first(filter(is_stable, map(_version_of, folder.glob("*.zip"))))


def _newest_cached(folder: Path) -> Held | None:
    versions = _cached_versions(folder)
    return next((held for version in versions if (held := hold(_zip_of(folder, version)))), None)


def _unknown(version: str, offered: Iterable[str] = ()) -> InvalidRequest:
    message = f"WordPress has no release {version[:80]!r}."
    if newest := newest_first({*offered})[:12]:
        message += f" The newest of each branch are {', '.join(newest)}."
    return InvalidRequest("unknown_wordpress_version", message, _WHAT_TO_PASS)


async def _fetch(version: str, folder: Path, settings: Settings, emit: Emit) -> Held:
    url = f"{settings.directory_url}/core/version-check/1.7/?locale=en_US"
    match answer := await ask(url, folder, "offers"):
        case {"offers": [{"current": str(latest), "download": str(link)}, *_]} if re.fullmatch(
            WORDPRESS_NUMBER, latest
        ) and link.endswith(f"-{latest}.zip"):
            version = latest if version == "latest" else version
            # Only the newest of each branch is offered. The rest lie beside them.
            link = f"{link.removesuffix(f'{latest}.zip')}{version}.zip"
        case _:
            raise Unreachable(f"{shown(url)} offers no release")
    path = _zip_of(folder, version)
    async with locked(path.with_suffix(".lock")):
        if held := hold(path):
            return held
        async with download(link, path, f"WordPress {version}", emit) as draft:
            if draft.reply.status == 404 and version != latest:
                offers = (offer for offer in answer["offers"] if isinstance(offer, dict))
                raise _unknown(version, (str(offer.get("current", latest)) for offer in offers))
            await _check(draft, link)
            return draft.publish(path)


async def _check(draft: Draft, link: str) -> None:
    if draft.reply.status != 200:
        raise Unusable(f"{shown(link)} answered {draft.reply.status}")
    status, published = await fetch_answer(f"{link}.md5")
    actual = await asyncio.to_thread(draft.checksum, "md5")
    # As in WP-CLI, a release without a published checksum is accepted.
    if status == 200 and published.split()[:1] != [actual.encode()]:
        raise Unusable("it does not match its published checksum")
    if not zipfile.is_zipfile(draft.path):
        raise Unusable("what came is not a zip")
