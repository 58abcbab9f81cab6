"""Everything that a plugin needs, asked for or named in headers, in the order to activate it."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from plugincompass.models.events import Emit
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.request import RequiredPlugin
from plugincompass.models.result import Finding
from plugincompass.models.settings import Settings
from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.dependency import Dependency, cannot_have, needs_more
from plugincompass.plugins.directory_source import DirectoryPlugin
from plugincompass.plugins.downloads import Held, prune_downloads
from plugincompass.plugins.local_source import from_disk
from plugincompass.plugins.requested import check_requested
from plugincompass.plugins.slug import is_slug
from plugincompass.plugins.url_source import from_url
from plugincompass.plugins.versions import HasHeaders, fits, unmet_requirements

__all__ = ["Dependency", "Resolution", "required_slugs", "resolve_dependencies"]

_MOST_DEPENDENCIES = 100


@dataclass(frozen=True)
class Resolution:
    dependencies: list[Dependency] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)


def required_slugs(plugin: HasHeaders) -> list[str]:
    """What WordPress takes from Requires Plugins: it drops whatever is not a directory slug."""
    names = {name.strip() for name in plugin.headers.get("Requires Plugins", "").split(",")}
    return sorted(n for n in names if re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", n) and is_slug(n))


async def resolve_dependencies(
    required: Sequence[RequiredPlugin],
    plugin: Bundle,
    *,
    php: str,
    wordpress: str,
    settings: Settings,
    emit: Emit,
) -> Resolution:
    requested = check_requested(required, plugin.slug)
    resolver = _Resolver(requested, plugin.slug, php, wordpress, settings, emit)
    try:
        for slug in resolver.requested:
            await resolver.add(slug, ())
        for slug in required_slugs(plugin):
            if slug != plugin.slug:
                resolver.require_active(slug, plugin.slug)
                await resolver.add(slug, (plugin.slug,))
        if any(isinstance(found.origin, Held) for found in resolver.found.values()):
            await asyncio.to_thread(prune_downloads, settings)
    except OSError as error:
        raise cannot_have(
            "cache_unusable",
            f"The cache in {settings.cache_dir} cannot be used: {error.strerror or error}.",
            "Free some space and make it writable, or set PLUGINCOMPASS_HOME to another folder.",
        ) from error
    return Resolution(list(resolver.found.values()), resolver.warnings)


@dataclass
class _Resolver:
    requested: dict[str, RequiredPlugin]
    under_test: str
    php: str
    wordpress: str
    settings: Settings
    emit: Emit
    found: dict[str, Dependency] = field(default_factory=dict)
    warnings: list[Finding] = field(default_factory=list)

    async def add(self, slug: str, trail: tuple[str, ...]) -> None:
        """`trail` is the plugins whose headers led here."""
        if slug in self.found:
            return
        if slug in trail:
            raise cannot_have(
                "dependency_cycle",
                f"Plugins require each other: {' -> '.join((*trail[trail.index(slug) :], slug))}.",
                "None can be activated first. Remove one from a Requires Plugins header.",
            )
        if len(self.found) + len(trail) > _MOST_DEPENDENCIES:
            raise cannot_have(
                "too_many_dependencies",
                f"Requires Plugins headers lead to over {_MOST_DEPENDENCIES} plugins.",
                "Require fewer plugins.",
            )
        entry = self.requested.get(slug) or RequiredPlugin.model_validate({"plugin_slug": slug})
        dependency = await self._get(entry, None if slug in self.requested else trail[-1])
        unmet = unmet_requirements(dependency, php=self.php, wordpress=self.wordpress)
        if unmet and entry.activate:
            raise needs_more(slug, dependency.version, unmet)
        for needed in required_slugs(dependency):
            if needed == self.under_test and needed not in trail:
                self._require_inactive_add_on(entry)
                continue
            if entry.activate:
                self.require_active(needed, slug)
            await self.add(needed, (*trail, slug))
        self.found[slug] = replace(dependency, activate=entry.activate)

    def require_active(self, slug: str, needed_by: str) -> None:
        entry = self.requested.get(slug)
        # Older WordPress does not know the header.
        if entry and not entry.activate and fits(self.wordpress.partition("-")[0], ">=6.5"):
            raise InvalidRequest(
                "dependency_inactive",
                f"{slug} has activate: false, but WordPress will not activate {needed_by} "
                "without it, because of its Requires Plugins header.",
                f"Let {slug} be activated. A scenario can deactivate it afterwards.",
            )

    def _require_inactive_add_on(self, entry: RequiredPlugin) -> None:
        if entry.activate:
            raise InvalidRequest(
                "dependency_cycle",
                f"{entry.plugin_slug} requires {self.under_test}, the plugin under test, "
                "so it cannot be activated before it.",
                f"Give it activate: false, and add to setup: wp plugin activate {entry.plugin_slug}",
            )

    async def _get(self, entry: RequiredPlugin, needed_by: str | None) -> Dependency:
        slug, warnings = entry.plugin_slug, list[Finding]()
        if not entry.source_url:
            dependency, warnings = await DirectoryPlugin(
                slug, entry.version, needed_by, self.php, self.wordpress, self.settings, self.emit
            ).get()
        elif entry.source == "url":
            dependency, warnings = await from_url(slug, entry.source_url, self.settings, self.emit)
        else:
            dependency = await from_disk(slug, entry.source_url, self.settings)
        if entry.source_url and not fits(dependency.version, entry.version):
            raise InvalidRequest(
                "no_matching_version",
                f"The given {slug} has version {dependency.version or 'none'}, "
                f"which does not fit {entry.version!r}.",
                "Point source_url at a version that fits, or change version.",
            )
        self.warnings += warnings
        return dependency
