"""Names that the plugin needs and that exist nowhere, each with the real name nearest to it."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

from plugincompass.source import tree
from plugincompass.source.branches import conditions_over
from plugincompass.source.definitions import Definitions, Name, Part
from plugincompass.source.optional_names import is_woocommerces, is_wp_clis
from plugincompass.source.php_versions import removal_hint
from plugincompass.source.plugin_source import PluginSource, Spot
from plugincompass.source.reach import Reach, Way
from plugincompass.source.uses import Use, uses_in

_TESTS = ("function_exists", "class_exists", "interface_exists", "defined", "is_callable")
# How alike two names must be for one to be a slip of the other, and to be worth suggesting.
_SLIP, _SIMILAR = 0.9, 0.7
_ONE_LETTER_OFF = 0.95


class Undefined(NamedTuple):
    spot: Spot
    use: Use
    nearest: Name | None
    # The nearest is the same name in another namespace.
    lacks_import: bool
    way: Way


class UndefinedNames:
    def __init__(self, source: PluginSource, definitions: Definitions) -> None:
        self._source, self._definitions = source, definitions
        self._reach = Reach(source, definitions)
        self._missing: dict[tuple[object, ...], bool] = {}
        self._close: dict[tuple[Name, float], Name | None] = {}

    def in_file(self, file: str) -> Iterator[Undefined]:
        for use in uses_in(self._source.plugin.files[file]):
            if (key := (use.names, use.is_exact, use.is_static)) not in self._missing:
                self._missing[key] = self._is_missing(use)
            if not self._missing[key]:
                continue
            spot, name = use.spot(self._source, file), use.names[-1]
            if not (way := self._reach.of(spot)):
                continue
            namesake = self._namesake(name)
            is_mistake = namesake or name.owner or self._is_slip(name)
            if is_mistake or (way is Way.OPEN and not self._is_optional(spot, name)):
                nearest = namesake or self._nearest(name, _SIMILAR)
                yield Undefined(spot, use, nearest, bool(namesake), way)

    def _is_missing(self, use: Use) -> bool:
        known, name = self._definitions, use.names[-1]
        if name.owner:
            # PHP's own classes gain members with each version and driver.
            is_built_in = name.owner in known.php.classes
            if is_built_in and (name.kind != "method" or not self._nearest(name, 0.7)):
                return False
            return known.lacks_member(name, is_exact=use.is_exact, is_static=use.is_static)
        if any(map(known.has, use.names)) or known.may_exist_elsewhere(name):
            return False
        if "woocommerce" not in known.dependencies and is_woocommerces(name.name):
            return False
        return not is_wp_clis(name.name)

    def _is_slip(self, name: Name) -> bool:
        return bool(self._nearest(name, _SLIP)) and not self._is_tested(name)

    def _is_tested(self, name: Name) -> bool:
        return any(self._source.calls_naming(tree.last_part(name.name), *_TESTS))

    def may_be_an_add_ons(self, undefined: Undefined) -> bool:
        """A free edition keeps branches for its paid one, which look like any other."""
        name, node = undefined.use.names[-1], undefined.spot.node
        around = ("if_statement", "switch_statement", *tree.FUNCTIONS * (name.kind == "class"))
        is_a_slip = undefined.lacks_import or self._nearest(name, _ONE_LETTER_OFF)
        is_wordpresss = name.kind == "function" and (
            _prefix_of(name.name) in self._core_prefixes or removal_hint(tree.last_part(name.name))
        )
        return bool(tree.enclosing(node, *around) and not (is_a_slip or is_wordpresss))

    @cached_property
    def _core_prefixes(self) -> set[str]:
        return set(map(_prefix_of, self._definitions.core.functions))

    def _is_optional(self, spot: Spot, name: Name) -> bool:
        """Whether it may be another plugin's, which an ordinary condition can stand guard for."""
        prefix = _prefix_of(name.name)
        if prefix in self._familiar_prefixes and not self._is_tested(name):
            return False
        quoted = re.compile(rb"""['"]\\*""" + re.escape(prefix.encode()), re.I)
        if not any(quoted.search(self._source.plugin.files[f]) for f in self._source.php_files):
            return False
        is_in_method = tree.enclosing(spot.node, "method_declaration")
        return bool(is_in_method) or any(conditions_over(spot.node, stop_at=tree.FUNCTIONS))

    @cached_property
    def _familiar_prefixes(self) -> set[str]:
        known = self._definitions
        names = (*known.all.functions, *known.all.constants, *known.plugin.classes)
        return {*map(_prefix_of, names), *map(_prefix_of, known.core.classes)}

    def _namesake(self, name: Name) -> Name | None:
        if name.owner:
            return None
        short = tree.last_part(name.name)
        if self._definitions.has(Name(name.kind, short)):
            return Name(name.kind, short)
        own = _names_in(self._definitions.plugin, name)
        root = name.name.partition("\\")[0]
        found = (
            other
            for other in own
            if tree.last_part(other) == short and root in (short, other.partition("\\")[0])
        )
        return next((Name(name.kind, other) for other in found), None)

    def _nearest(self, name: Name, cutoff: float) -> Name | None:
        if (name, cutoff) not in self._close:
            real = self._real_names(name)
            # Comparing in full is slow, so it is kept for those that share the most pieces.
            short = tree.last_part(name.name).lower()[:60]
            pieces = [short[at : at + 3] for at in range(0, len(short), 2)]
            likely = nlargest(100, real, key=lambda other: sum(map(other.__contains__, pieces)))
            close = get_close_matches(name.name.lower()[:200], likely, 1, cutoff)
            self._close[name, cutoff] = name._replace(name=real[close[0]]) if close else None
        return self._close[name, cutoff]

    def _real_names(self, name: Name) -> dict[str, str]:
        if name.owner:
            lineage = self._definitions.lineage(name.owner) or []
            names = [
                n for c in lineage for n in (c.methods if name.kind == "method" else c.constants)
            ]
        else:
            names = [n for part in self._definitions.all.parts for n in _names_in(part, name)]
        return {real.lower(): real for real in names}


def _prefix_of(name: str) -> str:
    found = re.match(r"_*([A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+)", name)
    return (found[1] if found else name).lower()


def _names_in(part: Part, like: Name) -> list[str]:
    if like.kind == "constant":
        return [name for name in part.constants if "*" not in name]
    return list(part.functions if like.kind == "function" else part.classes)
