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
from plugincompass.findings.php_messages import Cause
from plugincompass.findings.policy import Doubt
from plugincompass.source.tree import last_part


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
            is_certain = needs_no_control(seen, trace) and not _names_our_input(seen, trace)
            doubt = seen.doubt or doubt_of_others(seen) or trace.action.doubt
            yield Suspicion(replace(seen, doubt=doubt if is_certain else Doubt.GUESSED_INPUT))


def _names_our_input(fault: Fault, trace: Trace) -> bool:
    """The code may have put the missing name together from what it was sent."""
    if not (fault.php and (name := fault.php.name)):
        return False
    if fault.php.cause is Cause.MISSING_FILE:
        return not trace.source.find_text(name.rpartition("/")[2])
    return not any(trace.source.identifiers(last_part(name)))
