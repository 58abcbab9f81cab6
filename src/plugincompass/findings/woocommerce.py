"""A plugin for WooCommerce, tested without it, has shown very little."""

from plugincompass.findings.blame import Blame
from plugincompass.models.result import Finding, InstalledPlugin

_USES = r"""add_(action|filter)\s*\(\s*['"](before_)?woocommerce_|extends\s+\\?WC_\w+"""


def untested_without_woocommerce(blame: Blame, installed: list[InstalledPlugin]) -> Finding | None:
    is_there = any(
        (plugin.slug, plugin.status) == ("woocommerce", "active") for plugin in installed
    )
    if is_there or not (origin := blame.of_text(_USES)):
        return None
    finding = origin.finding(
        "woocommerce_untested",
        "The plugin hooks into WooCommerce, which is not on the site, so that work went untested.",
        "Add woocommerce to required_plugins, or to the plugin's Requires Plugins header.",
    )
    finding.source = "request"
    return finding
