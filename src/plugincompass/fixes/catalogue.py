"""Which findings have a fix."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.fixes.admin_functions import load_admin_function
from plugincompass.fixes.editing import Change
from plugincompass.fixes.jquery import name_jquery
from plugincompass.fixes.rewrites import flush_at_activation
from plugincompass.fixes.shortcodes import return_output
from plugincompass.fixes.stray_bytes import remove_stray_bytes
from plugincompass.fixes.stylesheets import enqueue_stylesheet
from plugincompass.fixes.woocommerce import guard_woocommerce, stops_everything
from plugincompass.models.result import RunResult
from plugincompass.plugins.bundle import Bundle

# Each looks at the fault's details, and gives nothing if they are not its own kind.
Fixer = Callable[[Fault, Bundle, RunResult], Iterator[Change]]

# In the order to try them: what stops a request hides the rest.
_FIXERS: tuple[tuple[FindingType, Fixer], ...] = (
    (types.PHP_FATAL, guard_woocommerce),
    (types.PHP_FATAL, load_admin_function),
    (types.EARLY_OUTPUT, remove_stray_bytes),
    (types.REWRITE_NOT_FLUSHED, flush_at_activation),
    (types.SHORTCODE_ECHOES, return_output),
    (types.BLOCK_ECHOES, return_output),
    (types.JS_EXCEPTION, name_jquery),
    (types.STYLESHEET_NEVER_LOADED, enqueue_stylesheet),
)


@dataclass(frozen=True)
class Proposal:
    fault: Fault
    plugin: Bundle
    # The guard makes the plugin do nothing, so it proves nothing until WooCommerce is there too.
    needs_woocommerce: bool


def proposals(faults: Sequence[Fault], plugin: Bundle, result: RunResult) -> Iterator[Proposal]:
    for kind, fixer in _FIXERS:
        for fault in faults:
            is_wanted = fault.level == "error" or kind is types.STYLESHEET_NEVER_LOADED
            if fault.type is kind and fault.is_plugins and is_wanted:
                for change in filter(None, fixer(fault, plugin, result)):
                    fixed = replace(plugin, files={**plugin.files, **change})
                    is_idle = fixer is guard_woocommerce and stops_everything(fault, result)
                    yield Proposal(fault, fixed, is_idle)
