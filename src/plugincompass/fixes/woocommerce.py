"""WooCommerce used while absent: guard that use, or stop early if nothing works without it."""

from collections.abc import Iterator

from plugincompass.findings.fault import Fault
from plugincompass.findings.woocommerce import has_woocommerce, is_woocommerce_name
from plugincompass.fixes.editing import Change, source_of
from plugincompass.fixes.woocommerce_use import guard_use
from plugincompass.models.result import RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.tree import php_string

# Plugins load in the order of their names, so WooCommerce's classes may not exist yet.
_WHY = "// WooCommerce may load after this file, so look for it among the active plugins."


def guard_woocommerce(fault: Fault, plugin: Bundle, result: RunResult) -> Iterator[Change]:
    main = source_of(plugin, plugin.main_file)
    if not (fault.php and is_woocommerce_name(fault.php)):
        return
    if has_woocommerce(result.installed_plugins) or _WHY.encode() in main.content:
        return
    if stops_everything(fault, result):
        yield _guard_plugin(plugin)
    yield from guard_use(fault, plugin)


def stops_everything(fault: Fault, result: RunResult) -> bool:
    """Whether the plugin cannot be activated, or breaks the front page and the dashboard alike."""
    steps = result.test_results.cli_tests.results
    activation = [step for step in steps if step.type == "activation"]
    pages = [step for step in steps if step.type == "page"]
    # No page is tried if the plugin breaks the set-up.
    return all(step.status == "failed" for step in pages) or any(
        step.status == "failed" and step.name == fault.step for step in activation
    )


def _guard_plugin(plugin: Bundle) -> Change:
    main = source_of(plugin, plugin.main_file)
    notice = php_string(f"{plugin.headers['Plugin Name']} needs WooCommerce to be active.")
    main.insert_at_top(
        f"{_WHY}\n"
        "if ( ! in_array( 'woocommerce/woocommerce.php', (array) get_option( 'active_plugins' ), true )\n"
        "\t&& ! isset( get_site_option( 'active_sitewide_plugins' )['woocommerce/woocommerce.php'] ) ) {\n"
        "\tadd_action( 'admin_notices', function () {\n"
        f"\t\techo '<div class=\"notice notice-error\"><p>' . esc_html( {notice} ) . '</p></div>';\n"
        "\t} );\n\treturn;\n}"
    )
    return main.change()
