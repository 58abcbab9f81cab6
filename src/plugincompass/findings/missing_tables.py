"""When a plugin means to make its tables: at activation, or in a set-up step of its own."""

from plugincompass.source import tree
from plugincompass.source.call_graph import function_around, reachable
from plugincompass.source.plugin_source import PluginSource, Spot


def is_made_later(table: str, source: PluginSource) -> bool:
    """False if activation was meant to make it, or if nothing does."""
    return bool(_makers(table, source)) and not hook_that_makes(table, source)


def hook_that_makes(table: str, source: PluginSource) -> Spot | None:
    """The call of register_activation_hook() that leads to code which may make this table."""
    makers = _makers(table, source)
    for hooking in source.calls("register_activation_hook"):
        reached = {(f.file, f.node.start_byte) for f in reachable(source, hooking, depth=4)}
        if makers & reached or "create table" in tree.text(hooking.node).lower():
            return hooking
    return None


def _makers(table: str, source: PluginSource) -> set[tuple[str, int]]:
    return {
        (function.file, function.node.start_byte)
        for words in ("CREATE TABLE", "create table")
        for function in map(function_around, source.nodes_holding(words))
        if table.encode() in source.plugin.files[function.file] or "$" in tree.text(function.node)
    }
