"""Whether a re-test proves a fix."""

import re
from collections import Counter

from plugincompass.checks.actions.action import Journey, key_of_journey
from plugincompass.checks.rules.rule import suspicions_of
from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_set import identity
from plugincompass.findings.ignoring import is_ignored
from plugincompass.run.attempt import Attempt

# Reaching more of a plugin that was stopping early shows more of what it calls and ships.
_HARMLESS = (types.HTTP_BLOCKED, types.STYLESHEET_NEVER_LOADED)


def open_faults(attempt: Attempt) -> list[Fault]:
    ignore = attempt.context.plan.request.ignore
    return [fault for fault in attempt.log.findings if not is_ignored(fault.finding(), ignore)]


def _key(fault: Fault) -> tuple[object, ...]:
    """Without line numbers, which a fix moves."""
    subject = re.sub(r"\S*\d\S*", "", fault.subject) if fault.php else fault.subject
    return (fault.type, fault.origin.file, subject)


def why_unproven(fault: Fault, before: Attempt, after: Attempt) -> str | None:
    if after.result.status not in ("passed", "failed"):
        return f"The re-test gave no verdict: {after.result.errors[-1].message}"
    old, new = (Counter(map(_key, open_faults(attempt))) for attempt in (before, after))
    is_gone = new[_key(fault)] < old[_key(fault)] and not _recurs(fault, before, after)
    if fault.type is types.STYLESHEET_NEVER_LOADED:
        # Worth keeping only if that is what a test was missing.
        is_gone &= _failed_scenarios(after) < _failed_scenarios(before)
    if not is_gone:
        return "The re-test showed that it does not help."
    if unfinished := _left_out(fault, before, after):
        return f"The re-test did not finish {unfinished}, so it proves nothing."
    return None


def _failed_scenarios(attempt: Attempt) -> int:
    return sum(fault.type is types.SCENARIO_FAILED for fault in attempt.log.findings)


def _left_out(fault: Fault, before: Attempt, after: Attempt) -> str | None:
    """A step that was skipped has cured nothing, and a check that was cut short may hide harm."""
    if journey := before.auditor.site_map.proofs.get(identity(fault)):
        has_run = bool(
            (trace := after.auditor.traces.get(key_of_journey(journey))) and not trace.obstacle
        )
    elif fault.check:
        has_run = fault.check in after.auditor.completed or any(
            step.name == fault.step and step.status != "skipped"
            for step in after.auditor.logs.get(fault.check, after.log).steps
        )
    else:
        has_run = any(s.name == fault.step and s.status != "skipped" for s in after.log.steps)
    if not has_run:
        return f"the step {fault.step!r}"
    if before.log.is_complete and not after.log.is_complete:
        return "the scenarios"
    # The journeys were all played again, so only an inspection can have been cut short.
    lost = (before.auditor.completed - after.auditor.completed) & before.auditor.logs.keys()
    return (
        f"the check {min(lost)}"
        if lost and not after.auditor.site_map.observed.has_crashed
        else None
    )


def _recurs(fault: Fault, before: Attempt, after: Attempt) -> bool:
    journey = before.auditor.site_map.proofs.get(identity(fault))
    trace = after.auditor.traces.get(key_of_journey(journey)) if journey else None
    found = (suspicion.fault for _, suspicion in suspicions_of(trace)) if trace else ()
    return any(_key(other) == _key(fault) and other.level == fault.level for other in found)


def journeys_of(attempt: Attempt) -> list[Journey]:
    """All that the audit tried, and the short ones that show its faults."""
    auditor = attempt.auditor
    return [
        *(trace.journey for trace in auditor.traces.values()),
        *auditor.site_map.proofs.values(),
    ]


def first_new_fault(before: Attempt, after: Attempt) -> Fault | None:
    def telling(attempt: Attempt) -> list[Fault]:
        return [
            fault
            for fault in open_faults(attempt)
            if fault.level == "error"
            or (fault.level == "warning" and fault.is_plugins and fault.type not in _HARMLESS)
        ]

    new = Counter(map(_key, telling(after))) - Counter(map(_key, telling(before)))
    return next((fault for fault in telling(after) if _key(fault) in new), None)
