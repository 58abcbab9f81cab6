"""A crash in code that only input of our own making reached.

It is an error only if no other input or reply could have prevented it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from plugincompass.checks.actions.action import Change
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.crash import needs_no_control
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.checks.site.judgement import doubt_of_others
from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.php_errors import is_loaded_later
from plugincompass.findings.php_messages import Cause
from plugincompass.findings.policy import Doubt
from plugincompass.source import tree
from plugincompass.source.plugin_source import PluginSource


@dataclass(frozen=True)
class MadeUp(Change):
    is_ordinary = False
    is_made_up = True


@rule(MadeUp)
def crash_on_made_up_input(trace: Trace) -> Iterator[Suspicion]:
    for seen in trace.faults:
        if (
            seen.is_plugins
            and seen.type in (*types.FATAL, types.SQL_ERROR)
            and seen.type is not types.HANG
        ):
            is_certain = needs_no_control(seen, trace) and not _may_be_our_doing(seen, trace.source)
            doubt = seen.doubt or doubt_of_others(seen) or trace.action.doubt
            yield Suspicion(replace(seen, doubt=doubt if is_certain else Doubt.GUESSED_INPUT))


def _may_be_our_doing(fault: Fault, source: PluginSource) -> bool:
    """We may have led into a branch for an add-on, or given a part of the missing name."""
    if not fault.php:
        return False
    owner, _, name = fault.php.short_name.rpartition("::")
    match fault.php.cause:
        case Cause.UNDEFINED_FUNCTION:
            return not (is_loaded_later(name) or any(source.functions_named(name)))
        case Cause.UNDEFINED_CLASS:
            return not any(source.declarations(name, *tree.CLASSES))
        case Cause.UNDEFINED_METHOD:
            return not (
                any(source.declarations(owner, *tree.CLASSES)) and any(source.identifiers(name))
            )
    return fault.php.cause in (Cause.UNDEFINED_CONSTANT, Cause.MISSING_FILE)
