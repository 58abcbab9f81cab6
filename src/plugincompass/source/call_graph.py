"""Which of the plugin's functions one function may lead to, going by their names."""

from collections.abc import Iterator

from plugincompass.source import tree
from plugincompass.source.plugin_source import PluginSource, Spot, is_own_code

# A name such as get() is declared too often to tell which is meant.
_MOST_NAMESAKES = 3
_MOST_FUNCTIONS = 40


def declarations_of(source: PluginSource, name: str, near: str) -> list[Spot]:
    """Those in the file `near`, if it has any."""
    found = [spot for spot in source.functions_named(name) if is_own_code(spot.file)]
    found = [spot for spot in found if spot.file == near] or found
    return found if len(found) <= _MOST_NAMESAKES else []


def reachable(source: PluginSource, start: Spot, depth: int = 2) -> Iterator[Spot]:
    """The start, and the functions that it calls or names as callbacks."""
    seen, level = {(start.file, start.node.start_byte)}, [start]
    for remaining in range(depth, -1, -1):
        yield from level
        callers, level = level, []
        for file, node in callers if remaining else ():
            for name in _callees(Spot(file, node)):
                for spot in declarations_of(source, name, file):
                    if (key := (spot.file, spot.node.start_byte)) not in seen and len(
                        seen
                    ) < _MOST_FUNCTIONS:
                        seen.add(key)
                        level.append(spot)


def _callees(spot: Spot) -> list[str]:
    names = [tree.called_name(call) for call in tree.within(spot.node, *tree.CALLS)]
    strings = (tree.string_value(node) for node in tree.within(spot.node, *tree.STRINGS))
    return list(dict.fromkeys([*names, *(tree.last_part(s).lower() for s in strings if s)]))


def function_around(spot: Spot) -> Spot:
    """Or the whole file, for code outside any function."""
    node = tree.enclosing(spot.node, *tree.FUNCTIONS) or tree.enclosing(spot.node, "program")
    return Spot(spot.file, node or spot.node)
