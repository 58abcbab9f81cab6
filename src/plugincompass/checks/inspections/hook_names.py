"""Hooks that nothing fires, because their names are misspelt."""

from collections.abc import Iterator

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.inspections.site_definitions import definitions_of, in_own_files
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.source.hooking import hookings_in, meant_hook
from plugincompass.source.reach import Reach

HOOK_MISSPELT = FindingType(
    "hook_misspelt",
    "behaviour",
    "warning",
    "The plugin uses a hook that nothing on the site fires, and that is one slip from a real one.",
    "Correct the hook's name.",
)


@inspection("hook-names", "behaviour")
async def hook_names(session: AuditSession) -> None:
    """Looks for hook names that are one slip from a real one."""
    source, definitions = session.source, await definitions_of(session)
    reach = Reach(source, definitions)

    def faults(file: str) -> Iterator[Fault]:
        for spot, hook, _ in hookings_in(source, file):
            if (meant := meant_hook(source, definitions, hook)) and reach.of(spot):
                message = f"Nothing on the site fires the hook {hook}, so its callback never runs."
                origin = Origin("plugin", file, spot.line)
                yield Fault(HOOK_MISSPELT, origin, message, f"Did you mean {meant}?", hook)

    for fault in await in_own_files(session, "hook names", faults):
        session.report(fault)
