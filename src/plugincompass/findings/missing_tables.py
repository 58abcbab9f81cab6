"""Whether a missing table is one that the plugin makes in a set-up step of its own."""

from plugincompass.source import tree
from plugincompass.source.call_graph import function_around, reachable
from plugincompass.source.plugin_source import PluginSource


def is_made_later(table: str, source: PluginSource) -> bool:
    """False if activation was meant to make it, or if nothing does."""
    makers = {
        (function.file, function.node.start_byte)
        for words in ("CREATE TABLE", "create table")
        for function in map(function_around, source.nodes_holding(words))
        if table.encode() in source.plugin.files[function.file] or "$" in tree.text(function.node)
    }
    at_activation = {
        (function.file, function.node.start_byte)
        for hooking in source.calls("register_activation_hook")
        for function in reachable(source, hooking, depth=4)
    }
    in_closures = any(
        "create table" in tree.text(hooking.node).lower()
        for hooking in source.calls("register_activation_hook")
    )
    return bool(makers) and not (makers & at_activation or in_closures)
