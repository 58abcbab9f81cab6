"""What the plugin uses that the oldest PHP and WordPress in its header do not have."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from plugincompass.source import php_versions, tree
from plugincompass.source.definitions import Definitions, Name
from plugincompass.source.plugin_source import PluginSource, Spot
from plugincompass.source.reach import Reach, Way
from plugincompass.source.uses import Use, uses_in

PHP, WORDPRESS = "Requires PHP", "Requires at least"
# From each of these releases on, WordPress itself refuses an older PHP.
_PHP_OF_WORDPRESS = {(6, 3, 0): (7, 0, 0), (6, 6, 0): (7, 2, 0), (7, 0, 0): (7, 4, 0)}


class TooNew(NamedTuple):
    spot: Spot
    header: str
    what: str
    version: str


@cache
def version_numbers(version: str) -> tuple[int, ...]:
    found = re.search(r"\d{1,4}(\.\d{1,4}){0,2}", version)
    return (*map(int, found[0].split(".")), 0, 0)[:3] if found else ()


@lru_cache(maxsize=4096)
def _dated_syntax(content: bytes) -> list[tuple[Use, str, str]]:
    root = tree.parse(content)
    dated = () if root.has_error else php_versions.dated_syntax(root)
    return [(Use((), node.start_byte, node.end_byte), since, what) for node, since, what in dated]


class Requirements:
    def __init__(self, source: PluginSource, definitions: Definitions) -> None:
        self._source, self._definitions = source, definitions
        php, self._wordpress = (
            version_numbers(source.plugin.headers.get(header, "")) for header in (PHP, WORDPRESS)
        )
        implied = (v for release, v in _PHP_OF_WORDPRESS.items() if self._wordpress >= release)
        self._php = max([php, *implied]) if php else ()
        self._reach = Reach(source, definitions, self._has, self._fires)
        self._needs: dict[Name, tuple[str, str] | None] = {}

    def in_file(self, file: str) -> Iterator[TooNew]:
        content = self._source.plugin.files[file]
        dated = [d for d in _dated_syntax(content) if self._is_after_php(d[1])] if self._php else []
        # No test inside a file can keep PHP from parsing it.
        if dated and self._reach.of_file(file) is Way.OPEN:
            use, version, what = max(dated, key=lambda found: version_numbers(found[1]))
            yield TooNew(use.spot(self._source, file), PHP, what, version)
        for use in uses_in(content):
            name = next(filter(self._definitions.has, use.names[:-1]), use.names[-1])
            if need := self._need(name):
                spot = use.spot(self._source, file)
                if self._reach.of(spot) is Way.OPEN:
                    yield TooNew(spot, need[0], str(name), need[1])

    def _is_after_php(self, version: str) -> bool:
        return bool(self._php) and version_numbers(version) > self._php

    def _is_after_wordpress(self, version: str) -> bool:
        # A header that says 6.2 is met by its bug-fix releases, which sites get by themselves.
        return bool(self._wordpress) and version_numbers(version)[:2] > self._wordpress[:2]

    def _has(self, name: Name) -> bool:
        return self._definitions.has(name) and not self._need(name)

    def _fires(self, hook: str) -> bool:
        fired = self._definitions.all.hook(hook)
        return bool(fired and not self._is_after_wordpress(fired.since))

    def _need(self, name: Name) -> tuple[str, str] | None:
        if name not in self._needs:
            self._needs[name] = self._find_need(name)
        return self._needs[name]

    def _find_need(self, name: Name) -> tuple[str, str] | None:
        known = self._definitions
        if name.kind == "class constant" or (not name.owner and known.in_plugins.has(name)):
            return None
        in_wordpress = self._since_in_wordpress(name)
        is_too_new = self._is_after_wordpress(in_wordpress)
        if in_php := php_versions.since(name.kind, name.name):
            # WordPress brings some of PHP's newer functions itself.
            is_supplied = known.in_core.has(name) and not is_too_new
            return (PHP, in_php) if self._is_after_php(in_php) and not is_supplied else None
        is_phps = name.name in known.php.functions or name.name in known.php.classes
        return (WORDPRESS, in_wordpress) if is_too_new and not is_phps else None

    def _since_in_wordpress(self, name: Name) -> str:
        core, key = self._definitions.in_core, name.name.lower()
        if name.kind == "function":
            return core.functions.get(key, "")
        if name.kind == "class":
            versions = [declared.since for declared in core.classes.get(key, ())]
        elif name.kind == "method" and self._has(Name("class", name.owner)):
            lineage = self._definitions.lineage(name.owner) or ()
            versions = [one.methods[key] for one in lineage if key in one.methods]
        else:
            return ""
        return min(versions, key=version_numbers, default="")
