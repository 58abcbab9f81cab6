"""Callbacks that need more arguments than they will be given."""

from collections.abc import Iterator

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.inspections.site_definitions import definitions_of, in_own_files
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.source import tree
from plugincompass.source.hooking import (
    callback_of,
    hookings_in,
    passed_arguments,
    required_arguments,
)
from plugincompass.source.reach import Reach

TOO_FEW_ARGUMENTS = FindingType(
    "hook_arguments",
    "crash",
    "error",
    "A callback needs more arguments than its hook passes, or than it was hooked to accept.",
    "Give the number of arguments to add_action() or add_filter(), and take no more than the hook "
    "passes.",
)


@inspection("hook-arguments", "crash")
async def hook_arguments(session: AuditSession) -> None:
    """Checks that each hooked callback will be given all the arguments that it needs."""
    source, definitions = session.source, await definitions_of(session)
    reach = Reach(source, definitions)

    def faults(file: str) -> Iterator[Fault]:
        for hooking in hookings_in(source, file):
            hook, accepted = hooking.hook, hooking.accepted
            callback = callback_of(source, hooking)
            if not callback or not (needed := required_arguments(callback.node)):
                continue
            if (passed := passed_arguments(source, definitions, hook)) is None:
                continue
            if needed > passed:
                reason = f"{hook} passes {passed}"
                hint = "Remove the parameters that the hook does not pass, or give them defaults."
            elif accepted is not None and needed > accepted:
                reason = f"it is hooked on {hook} to accept {accepted}"
                adder = tree.called_name(hooking.spot.node)
                hint = f"Pass {needed} as the fourth argument (accepted_args) of {adder}()."
            else:
                continue
            if reach.of(hooking.spot):
                name = tree.name_of(callback.node)
                message = (
                    f"Too few arguments: the callback {name + '() ' if name else ''}needs {needed}, "
                    f"and {reason}. PHP stops when the hook fires."
                )
                origin = Origin("plugin", file, hooking.spot.line)
                parameters = callback.node.child_by_field_name("parameters") or callback.node
                lines = range(callback.line, parameters.end_point.row + 2)
                places = [Origin("plugin", callback.file, line) for line in lines]
                yield Fault(TOO_FEW_ARGUMENTS, origin, message, hint, hook, foretells=places)

    for fault in await in_own_files(session, "callbacks' arguments", faults):
        session.report(fault)
