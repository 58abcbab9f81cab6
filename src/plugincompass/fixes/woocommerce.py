"""WooCommerce used while absent: stop early, and tell the administrator."""

from collections.abc import Iterator

from plugincompass.findings.fault import Fault
from plugincompass.findings.woocommerce import has_woocommerce, is_woocommerce_name
from plugincompass.fixes.editing import Change, source_of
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
    notice = php_string(f"{plugin.headers['Plugin Name']} needs WooCommerce to be active.")
    main.insert_at_top(
        f"{_WHY}\n"
        "if ( ! in_array( 'woocommerce/woocommerce.php', (array) get_option( 'active_plugins' ), true )\n"
        "\t&& ! isset( get_site_option( 'active_sitewide_plugins' )['woocommerce/woocommerce.php'] ) ) {\n"
        "\tadd_action( 'admin_notices', function () {\n"
        f"\t\techo '<div class=\"notice notice-error\"><p>' . esc_html( {notice} ) . '</p></div>';\n"
        "\t} );\n\treturn;\n}"
    )
    yield main.change()
