"""A dependency from wordpress.org: the newest release that fits the range and the site."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError

from plugincompass.models.events import Emit
from plugincompass.models.problems import InvalidRequest, Problem
from plugincompass.models.result import Finding
from plugincompass.models.settings import Settings
from plugincompass.plugins.dependency import (
    Dependency,
    Manifest,
    cached_instead,
    cannot_have,
    needs_more,
    not_fetched,
    or_from_disk,
    read_downloaded_manifest,
)
from plugincompass.plugins.directory_api import ask
from plugincompass.plugins.downloads import (
    download,
    folder_for,
    hold,
    key_of,
    read_record,
    write_record,
)
from plugincompass.plugins.fetching import Unreachable, Unusable, shown
from plugincompass.plugins.url_source import from_url
from plugincompass.plugins.versions import (
    HasHeaders,
    compare_versions,
    exact_version,
    fits,
    is_stable,
    newest_first,
    unmet_requirements,
)
from plugincompass.storage.locks import locked

MOST_RELEASES_TRIED = 8
_UNWANTED_FIELDS = ("sections", "screenshots", "reviews", "contributors", "ratings")


class _Listing(BaseModel):
    version: str
    download_link: str
    # PHP writes an empty map as [], and an absent requirement as false.
    versions: dict[str, str] | list[str] = {}
    requires: str | bool | None = None
    requires_php: str | bool | None = None

    @property
    def links(self) -> dict[str, str]:
        tags = self.versions if isinstance(self.versions, dict) else {}
        return {**tags, self.version: self.download_link}

    @property
    def headers(self) -> dict[str, str]:
        """What the current release needs. The API does not say it of any other."""
        needs = {"Requires at least": self.requires, "Requires PHP": self.requires_php}
        return {name: value for name, value in needs.items() if isinstance(value, str)}


class _Release(BaseModel):
    """It outlives its zip, so a release that did not fit is not downloaded twice."""

    version: str
    manifest: Manifest


@dataclass(frozen=True)
class DirectoryPlugin:
    slug: str
    wanted: str | None
    # The plugin whose header asks for it; None when the caller does.
    needed_by: str | None
    php: str
    wordpress: str
    settings: Settings
    emit: Emit

    async def get(self) -> tuple[Dependency, list[Finding]]:
        exact = exact_version(self.wanted)
        # Unlike a release, trunk changes under one name.
        if exact == "trunk":
            return await self._trunk()
        if exact and (cached := self._cached(exact)):
            return cached, []
        try:
            return await self._choose(await self._listing()), []
        except Unreachable as cause:
            for version in self._candidates(self._known_versions()):
                if (cached := self._cached(version)) and not self._unmet(cached):
                    return cached, [cached_instead(cached, cause)]
            raise not_fetched(self.slug, cause) from cause
        except Unusable as cause:
            raise not_fetched(self.slug, cause) from cause

    async def _trunk(self) -> tuple[Dependency, list[Finding]]:
        try:
            listing = await self._listing()
        except Unreachable as cause:
            raise not_fetched(self.slug, cause) from cause
        # A plugin without tags is released from trunk.
        link = listing.links.get("trunk", listing.download_link)
        return await from_url(self.slug, link, self.settings, self.emit)

    async def _listing(self) -> _Listing:
        query = {
            "action": "plugin_information",
            "request[slug]": self.slug,
            "request[fields][versions]": 1,
            **{f"request[fields][{field}]": 0 for field in _UNWANTED_FIELDS},
        }
        url = f"{self.settings.directory_url}/plugins/info/1.2/?{urlencode(query)}"
        answer = await ask(url, self._folder, "download_link")
        if answer.get("error") == "closed":
            reason = f" ({answer['reason_text']})" if answer.get("reason_text") else ""
            raise cannot_have(
                "dependency_closed",
                f"wordpress.org has closed {self.slug}{reason}, and no longer offers it.",
                f"Do without it, or {or_from_disk(self.slug)}.",
            )
        if "error" in answer:
            raise self._unknown()
        try:
            return _Listing.model_validate(answer)
        except ValidationError:
            raise Unreachable(f"{shown(url)} did not answer as the directory does") from None

    def _unknown(self) -> Problem:
        message = f"wordpress.org has no plugin {self.slug!r}"
        hint = f"Check the slug's spelling, or {or_from_disk(self.slug)}."
        if self.needed_by:
            message += f", which the Requires Plugins header of {self.needed_by} names"
            return cannot_have("dependency_not_found", f"{message}.", hint)
        return InvalidRequest("dependency_not_found", f"{message}.", hint)

    def _candidates(self, versions: list[str], current: str | None = None) -> list[str]:
        fitting = [version for version in newest_first(versions) if fits(version, self.wanted)]
        if exact_version(self.wanted):
            return fitting[:1]
        # A tag above the current release is one that its author has not released, or withdrew.
        return [
            version
            for version in fitting
            if version == current
            or (is_stable(version) and (not current or compare_versions(version, current) < 0))
        ]

    async def _choose(self, listing: _Listing) -> Dependency:
        links = listing.links
        candidates = self._candidates(list(links), listing.version)
        if not candidates:
            newest = ", ".join(newest_first(filter(is_stable, links))[:5]) or listing.version
            raise InvalidRequest(
                "no_matching_version",
                f"No release of {self.slug} fits {self.wanted!r}. Its newest are {newest}.",
                "Change its version in required_plugins. A beta must be named exactly.",
            )
        if exact_version(self.wanted):
            return await self._fetch(candidates[0], links[candidates[0]])
        for version in candidates[:MOST_RELEASES_TRIED]:
            known = read_record(self._path(version, ".json"), _Release)
            unmet = self._unmet(listing) if version == listing.version else []
            if not (unmet := unmet or (self._unmet(known.manifest) if known else [])):
                dependency = await self._fetch(version, links[version])
                if not (unmet := self._unmet(dependency)):
                    return dependency
        problem = needs_more(self.slug, version, unmet)
        if version != candidates[0]:
            message = f"No release from {candidates[0]} back to {version} fits. {problem.message}"
            problem = cannot_have(problem.code, message, problem.hint)
        raise problem

    async def _fetch(self, version: str, link: str) -> Dependency:
        path = self._path(version, ".zip")
        async with locked(self._path(version, ".lock")):
            if cached := self._cached(version):
                return cached
            async with download(link, path, f"{self.slug} {version}", self.emit) as draft:
                if draft.reply.status != 200:
                    raise Unusable(f"{shown(link)} answered {draft.reply.status}")
                manifest = await asyncio.to_thread(read_downloaded_manifest, draft.path, self.slug)
                release = _Release(version=version, manifest=manifest)
                write_record(self._path(version, ".json"), release)
                return Dependency(manifest, draft.publish(path))

    def _cached(self, version: str) -> Dependency | None:
        release = read_record(self._path(version, ".json"), _Release)
        held = hold(self._path(version, ".zip"))
        return Dependency(release.manifest, held) if release and held else None

    def _known_versions(self) -> list[str]:
        releases = (read_record(path, _Release) for path in self._folder.glob("release-*.json"))
        return [release.version for release in releases if release]

    def _unmet(self, plugin: HasHeaders) -> list[tuple[str, str, str]]:
        return unmet_requirements(plugin, php=self.php, wordpress=self.wordpress)

    @property
    def _folder(self) -> Path:
        return folder_for(self.settings, self.settings.directory_url, "plugin", self.slug)

    def _path(self, version: str, suffix: str) -> Path:
        return self._folder / f"release-{key_of(version)}{suffix}"
