"""Which findings have a fix."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from plugincompass.findings.php_errors import NEEDS_WOOCOMMERCE
from plugincompass.fixes.admin_functions import load_admin_function
from plugincompass.fixes.jquery import wrap_jquery
from plugincompass.fixes.rewrites import flush_at_activation
from plugincompass.fixes.shortcodes import return_output
from plugincompass.fixes.source import Change
from plugincompass.fixes.stray_bytes import remove_stray_bytes
from plugincompass.fixes.stylesheets import enqueue_stylesheet
from plugincompass.fixes.woocommerce import guard_woocommerce
from plugincompass.models.result import Finding, RunResult
from plugincompass.plugins.bundle import Bundle

Fixer = Callable[[Finding, Bundle, RunResult], Iterator[Change]]

# In the order to try them: what stops a request hides the rest.
_FIXERS: dict[str, Fixer] = {
    "php_fatal": load_admin_function,
    "early_output": remove_stray_bytes,
    "rewrite_not_flushed": flush_at_activation,
    "shortcode_echoes": return_output,
    "block_echoes": return_output,
    "js_exception": wrap_jquery,
    "stylesheet_never_loaded": enqueue_stylesheet,
}


@dataclass(frozen=True)
class Proposal:
    finding: Finding
    plugin: Bundle
    # The guard makes the plugin do nothing, so it proves nothing until WooCommerce is there too.
    needs_woocommerce: bool


def proposals(result: RunResult, plugin: Bundle) -> Iterator[Proposal]:
    wanted = [found for found in result.warnings if found.code == "stylesheet_never_loaded"]
    for code, fixer in _FIXERS.items():
        for finding in (*result.errors, *wanted):
            if (finding.code, finding.source) == (code, "plugin"):
                is_woocommerce = finding.hint == NEEDS_WOOCOMMERCE
                for change in (guard_woocommerce if is_woocommerce else fixer)(
                    finding, plugin, result
                ):
                    if change:
                        fixed = replace(plugin, files={**plugin.files, **change})
                        yield Proposal(finding, fixed, is_woocommerce)
