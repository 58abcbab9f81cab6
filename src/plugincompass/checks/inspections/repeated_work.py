"""Work that belongs to activation, and is done on every request."""

import asyncio
from functools import partial
from itertools import pairwise

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.site.request import DASHBOARD, Request
from plugincompass.checks.site.step import Step
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Frame, ProbeData

CRON_PILES_UP = FindingType(
    "cron_piles_up",
    "behaviour",
    "warning",
    "Each request adds another copy of a cron event, so its work is done many times over.",
    "Schedule it only if wp_next_scheduled() finds none, and give both calls the same hook and "
    "arguments.",
)
FLUSH_ON_EVERY_REQUEST = FindingType(
    "flush_on_every_request",
    "performance",
    "warning",
    "Each request rebuilds all of the site's rewrite rules.",
    "Flush only on activation, after registering the rules, and when a setting changes them.",
)
# Work that a flag defers can take a request or two to settle.
_VISITS = 3


class Scheduled(ProbeData):
    hook: str
    stack: list[Frame]
    # How many events of that hook there were when the request ended.
    copies: int


class Work(ProbeData):
    # The stack of each call that had the rules rebuilt.
    flushes: list[list[Frame]]
    # The recurring or far-off events that the request scheduled.
    events: list[Scheduled]


@inspection("repeated-work", "performance")
async def repeated_work(session: AuditSession) -> None:
    """Repeats ordinary requests, to see whether each adds a cron event or flushes rewrite rules."""
    if session.audit.site_map.has_hung:
        session.skip("repeated visits", "the plugin hangs")
        return
    for name, request in (("the front page", Request("/")), ("the dashboard", DASHBOARD)):
        await session.exercise(f"repeated visits to {name}", partial(_repeat, name, request))


async def _repeat(name: str, request: Request, step: Step) -> None:
    flushers: list[list[Origin]] = []
    events: list[dict[tuple[str, Origin], int]] = []
    blame = step.session.blame
    for _ in range(_VISITS):
        if events and events[-1]:
            # WordPress keeps one event for each second. Only real time tells a moving timestamp,
            # which piles up, from a fixed one, which replaces itself.
            await asyncio.sleep(1)
        page = await step.request(request.with_call("repeated-work"))
        if not (work := page.reply(Work)):
            return
        flushers.append([o for o in map(blame.of_stack, work.flushes) if o.source == "plugin"])
        scheduled = ((event, blame.of_stack(event.stack)) for event in work.events)
        events.append({(e.hook, o): e.copies for e, o in scheduled if o.source == "plugin"})
        if not (all(flushers) or all(events)):
            return
    for origin in dict.fromkeys(flushers[0]):
        if all(origin in visit for visit in flushers):
            message = f"Each of {_VISITS} visits to {name} in a row rebuilt the rewrite rules."
            step.report(Fault(FLUSH_ON_EVERY_REQUEST, origin, message))
    for hook, origin in events[0]:
        copies = [visit.get((hook, origin), 0) for visit in events]
        if all(earlier < later for earlier, later in pairwise(copies)):
            message = f"Each of {_VISITS} visits to {name} added another event {hook}."
            step.report(Fault(CRON_PILES_UP, origin, message, subject=hook))
