"""A plugin for WooCommerce, tested without it, has shown very little."""

import re
from collections.abc import Iterator

from plugincompass.findings import types
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.php_messages import Cause, PhpMessage
from plugincompass.findings.policy import Doubt
from plugincompass.models.result import InstalledPlugin
from plugincompass.source import tree
from plugincompass.source.plugin_source import PluginSource, Spot, is_own_code

_NAMES = {
    Cause.UNDEFINED_FUNCTION: r"wc_\w+|WC|is_(product|cart|checkout|shop|woocommerce)\w*",
    Cause.UNDEFINED_CLASS: r"WC_\w+|WooCommerce",
}
# A larger plugin that is for WooCommerce says so in its name.
_FEW_HOOKS = 100


def is_woocommerce_name(php: PhpMessage) -> bool:
    return php.cause in _NAMES and bool(re.fullmatch(_NAMES[php.cause], php.short_name))


def has_woocommerce(installed: list[InstalledPlugin]) -> bool:
    return any((plugin.slug, plugin.status) == ("woocommerce", "active") for plugin in installed)


def _uses(source: PluginSource) -> Iterator[Spot]:
    for spot in source.nodes_holding("woocommerce_"):
        call = tree.enclosing(spot.node, "function_call_expression")
        if call and tree.called_name(call) in ("add_action", "add_filter"):
            hook = tree.text(tree.argument(call, 0)).lstrip("'\"")
            if hook.startswith(("woocommerce_", "before_woocommerce_")):
                yield spot
    for spot in source.nodes_holding("WC_"):
        if tree.text(spot.node).startswith("WC_") and tree.enclosing(spot.node, "base_clause"):
            yield spot


def untested_without_woocommerce(
    source: PluginSource, installed: list[InstalledPlugin]
) -> Fault | None:
    if has_woocommerce(installed) or not (use := next(_uses(source), None)):
        return None
    message = (
        "The plugin hooks into WooCommerce, which is not on the site, so that work went untested."
    )
    fault = Fault(types.WOOCOMMERCE_UNTESTED, Origin("request", use.file, use.line), message)
    fault.doubt = None if _is_for_woocommerce(source) else Doubt.NOTHING_TO_CHANGE
    return fault


def _is_for_woocommerce(source: PluginSource) -> bool:
    plugin = source.plugin
    if "woo" in f"{plugin.slug} {plugin.headers.get('Plugin Name', '')}".lower():
        return True
    files = [plugin.files[name] for name in filter(is_own_code, source.php_files)]
    hooked = sum(code.count(b"add_action") + code.count(b"add_filter") for code in files)
    return hooked < _FEW_HOOKS and 3 * len(list(_uses(source))) >= hooked
