"""The columns that a plugin may expect in a CSV file."""

import re

from plugincompass.source import tree
from plugincompass.source.call_graph import function_around, reachable
from plugincompass.source.plugin_source import PluginSource

_MOST_COLUMNS = 80
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{1,30}")


def columns_read(source: PluginSource) -> list[str]:
    """The keys that are read near the parsing of a row, and the names that are handed on with one.

    Some are no columns, but an import passes over those that it does not know.
    """
    found: dict[str, None] = {}
    for parsing in source.calls("fgetcsv", "str_getcsv"):
        whole_file = tree.enclosing(parsing.node, "program") or parsing.node
        functions = [function.node for function in reachable(source, function_around(parsing))]
        names = [
            read.named_children[-1]
            for code in (*functions, whole_file)
            for read in tree.find_all(code, "subscript_expression")
            if not tree.text(read).startswith("$_")
        ]
        names += (
            argument
            for function in functions
            for call in tree.find_all(function, *tree.CALLS)
            for argument in tree.arguments(call)
        )
        texts = filter(None, map(tree.string_value, names))
        found |= dict.fromkeys(filter(_NAME.fullmatch, texts))
    return [*found][:_MOST_COLUMNS]
