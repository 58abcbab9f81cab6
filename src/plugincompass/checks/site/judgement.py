"""From a step's records to its faults and its status.

A record becomes a fault by its stack. The step's evidence rule then drops what our own input may
have caused, and a control decides what is still in doubt.
"""

from typing import TYPE_CHECKING

from plugincompass.checks.site.control import settle
from plugincompass.checks.site.evidence import may_come_from_our_words, needing_a_reply
from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.host_trouble import refuse_if_host_trouble
from plugincompass.findings.interpret import interpret

if TYPE_CHECKING:
    from plugincompass.checks.site.step import Step

_COPE_WITHOUT_REPLY = (
    "This followed an HTTP call that got no reply here. Handle a failed call, and answer it with "
    "http_mocks to test the rest."
)


async def faults_of(step: "Step") -> list[Fault]:
    session, records = step.session, await step.records()
    refuse_if_host_trouble(records, session.blame, step_failed=False)
    faults = list(interpret(records, session.blame))
    if any(fault.type is types.HANG for fault in faults):
        session.observed.hangs += 1
        if not step.limit.proves_hang:
            raise session.clock.expired()
    if session.holds_guessed_words:
        faults = [fault for fault in faults if not may_come_from_our_words(fault)]
    faults = await settle(step.evidence(faults) if step.evidence else faults, step)
    for fault in needing_a_reply(faults):
        fault.hint = _COPE_WITHOUT_REPLY
        # Without activation, the front page, the dashboard or a scenario, a pass would be empty.
        if step.result.type == "audit":
            fault.severity = "warning"
            name = step.result.name.removeprefix("Audit: ")
            session.log.skipped.append(f"the rest of {name}: it needs an outside service")
    return faults


async def conclude(step: "Step") -> None:
    session, result = step.session, step.result
    faults = await step.faults()
    for fault in faults:
        if fault.level == "error" and not (fault.is_plugins and step.is_binding):
            fault.severity = "warning"
        # The author can do nothing about what a dependency logs by itself.
        if fault.origin.source == "dependency" and not result.failures:
            fault.severity = "note"
        # A limit of the test site may well be why a scenario failed.
        if fault.origin.source == "host" and result.failures and not session.log.check:
            fault.severity = "warning"
    errors = [fault.message for fault in faults if session.counts_as_error(fault)]
    result.failures[:0] = dict.fromkeys(errors)
    if failed := bool(result.failures):
        await session.journal.refuse_if_killed(step.tag, step.limit.seconds)
    refuse_if_host_trouble(await step.records(), session.blame, step_failed=failed)
    for fault in faults:
        step.report(fault)
    result.status = "failed" if failed else "passed"
