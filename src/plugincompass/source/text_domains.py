"""The text domains that the plugin's strings name."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from plugincompass.source import tree
from plugincompass.source.plugin_source import PluginSource, Spot

# Where each takes the domain.
_POSITIONS = {
    **dict.fromkeys(("__", "_e", "esc_html__", "esc_html_e", "esc_attr__", "esc_attr_e"), 1),
    **dict.fromkeys(("_x", "_ex", "esc_html_x", "esc_attr_x", "_n_noop"), 2),
    **{"_n": 3, "_nx_noop": 3, "_nx": 4},
}
_NAMES = re.compile(rf"({'|'.join(_POSITIONS)})\b".encode())
_LOADERS = ("load_plugin_textdomain", "load_textdomain", "load_muplugin_textdomain")
_LIBRARY = re.compile(r"(^|/)(libs?|librar(y|ies)|third-?party|external|packages|sdk)/", re.I)


def domains_in(source: PluginSource, file: str) -> Iterator[tuple[str, Spot]]:
    if _LIBRARY.search(file) or not _NAMES.search(source.plugin.files[file].lower()):
        return
    for call in tree.find_all(source.root(file), "function_call_expression"):
        if position := _POSITIONS.get(tree.called_name(call)):
            given = tree.argument(call, position)
            if given and (domain := tree.string_value(given)):
                yield domain, Spot(file, given)


def own_domain(source: PluginSource, used: Sequence[str]) -> str:
    """Without the header, the folder's name may be a checkout's, so the strings decide."""
    plugin = source.plugin
    usual = plugin.slug if plugin.slug in used or not used else Counter(used).most_common(1)[0][0]
    return plugin.headers.get("Text Domain", usual)


def is_handled(source: PluginSource, domain: str) -> bool:
    """The plugin may translate a domain itself, and then keeps it in a table or compares it."""
    parents = (spot.node.parent for spot in source.strings(domain))
    return any(
        p.type == "subscript_expression" or "==" in tree.text(p.child_by_field_name("operator"))
        for p in parents
        if p and re.search("domain|l10n", tree.text(p))
    )


def translated_domains(source: PluginSource, other_plugins: Collection[str]) -> set[str]:
    """Those that have translations: WordPress's, other plugins', and any that the plugin loads."""
    loaded = (tree.string_value(tree.argument(call, 0)) for _, call in source.calls(*_LOADERS))
    required = re.findall(r"[\w-]+", source.plugin.headers.get("Requires Plugins", ""))
    return {"default", "woocommerce", *other_plugins, *required, *filter(None, loaded)}
