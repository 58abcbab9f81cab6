"""Scheduled events at their real time, pages after their transients expired, and the turn of a year."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime
from itertools import islice

from plugincompass.checks.actions.action import Action, Journey, opening, starting
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.explore.plans import Plan, Steps, trial
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.rules.conditions import Condition, Crashing
from plugincompass.checks.rules.event_lost import Later
from plugincompass.checks.rules.locating import code_of
from plugincompass.checks.site.replies import Schedule, ScheduledEvent
from plugincompass.checks.variations.replaying import changed, plain_visits, running
from plugincompass.findings.records import Write
from plugincompass.source import tree
from plugincompass.source.call_graph import reachable
from plugincompass.source.plugin_source import Spot
from plugincompass.source.sensitivity import WORDS, feels

_CHECK = "time"
_MOST_WAITS = 4
_MOST_DAYS = 400
# Between the usual lifetimes of transients, and past them all.
_EXPIRIES = {"20m": 1200, "90m": 5400, "7h": 25200, "13h": 46800, "30h": 108000, "8d": 691200}
_ALL_EXPIRED = "40d"


@trial(_CHECK, "crash")
def time(site: SiteMap) -> Iterator[Plan]:
    """Runs each scheduled event at its real time, opens pages after their transients have expired,
    and replays what reads the calendar on the last and the first day of a year."""
    if not feels(site.source, "time"):
        return
    if "now" in site.host_lacks:
        site.leave_out(_CHECK, "a later time", site.host_lacks["now"])
        return
    visits = plain_visits(site)
    if visits and site.source.find_text("wp_schedule_"):
        # The first visits' state has no survey yet.
        fullest = max((visit.state for visit in visits[::-1]), key=lambda state: len(state.journey))
        scheduling = {v.action.label: v.journey for v in visits[::-1] if _schedules(v)}
        for journey in dict.fromkeys([(), fullest.journey, *scheduling.values()]):
            yield _waiting_for_events(journey, fullest, site)
    for visit in running(WORDS["expiry"], site):
        ends = [end for one in (site.at_start, *visit.trace.history) for end in _expiries(one)]
        before = visit.journey if _expiries(visit.trace) else visit.state.journey
        for after in _waits_for(ends):
            change = Crashing(visit.trace, f"{after} later")
            yield changed(
                (*before, _wait(after), *visit.way), _CHECK, f" {after} later", change=change
            )
    if "now" not in site.asked_for:
        yield _turning_the_year(site)
    elif feels(site.source, "calendar"):
        site.leave_out(_CHECK, "the turn of a year", "The request sets the site's date.")


def _expiries(trace: Trace) -> list[int]:
    """When each transient that the plugin set will end."""
    writes = (w for w in trace.records.of(Write) if "_transient_timeout_" in w.key)
    own = (w.query for w in writes if trace.blame.of_stack(w.stack).source == "plugin")
    return [int(end[1]) for query in own if (end := re.search(r"'(\d{10})'", query))]


def _waits_for(ends: list[int]) -> list[str]:
    """Until some have ended and others have not, and until all have."""
    lives = [end - datetime.now().timestamp() for end in ends]
    apart = (name for name, s in _EXPIRIES.items() if lives and min(lives) < s < max(lives))
    return [*islice(apart, 1), _ALL_EXPIRED] if ends else []


def _schedules(visit: Visit) -> bool:
    writes = (write for write in visit.trace.records.of(Write) if write.key == "cron")
    is_use = visit.action.kind in ("form", "call", "link")
    return is_use and any(visit.trace.blame.of_stack(w.stack).source == "plugin" for w in writes)


def _wait(after: str) -> Action:
    return opening(f"front page after {after}", "page", _CHECK, "/").with_keys(after=after)


def _waiting_for_events(journey: Journey, state: State, site: SiteMap) -> Steps:
    """Each runs twice, since the second run finds what the first one left."""
    asking = opening("scheduled events", "other", _CHECK, "/", asks="events", change=Condition())
    # A job that a person starts may come to an end.
    may_end = bool(journey)
    visit, runs = (yield (*journey, asking)), list[str]()
    for _ in range(_MOST_WAITS):
        listed = visit.trace.page.reply(Schedule)
        events = [
            event for event in (listed.events if listed else ()) if _is_own(event, state, site)
        ]
        due = [e for e in events if runs.count(e.hook) < 2 and e.due_in < _MOST_DAYS * 86400]
        if not (due and visit.trace.is_sound):
            return
        seconds = max(min(event.due_in for event in due), 1)
        # Rounded up, so that it is the same in every run.
        unit, name = next(
            (u, n)
            for u, n in ((86400, "d"), (3600, "h"), (60, "m"))
            if seconds > u / 24 or n == "m"
        )
        seconds = math.ceil(seconds / unit) * unit
        runs += {event.hook for event in due if event.due_in <= seconds}
        wait = _wait(after := f"{seconds // unit}{name}")
        recurring = frozenset(
            e.hook for e in events if e.interval or (not may_end and _renews_itself(e, state, site))
        )
        change = Later(
            words=f"when its events run at their time, {after} later", recurring=recurring
        )
        journey = (*journey, replace(wait, asks="events", change=change))
        visit = yield journey


def _is_own(event: ScheduledEvent, state: State, site: SiteMap) -> bool:
    is_named = event.hook in state.survey.hooks or any(site.source.strings(event.hook))
    return is_named and not event.hook.startswith(("wp_version", "wp_update", "wp_scheduled"))


def _renews_itself(event: ScheduledEvent, state: State, site: SiteMap) -> bool:
    """Its callback ends by scheduling it again, under no condition."""
    code = code_of(site.source, state.survey.hooks.get(event.hook))
    body = code.node.child_by_field_name("body") if code else None
    if not (code and body and body.named_children):
        return False
    last = Spot(code.file, body.named_children[-1])
    return last.node.type == "expression_statement" and any(
        "wp_schedule_single_event" in tree.text(spot.node)
        for spot in reachable(site.source, last, 1)
    )


def _turning_the_year(site: SiteMap) -> Steps:
    """The plugin is activated and gets its data on the year's last day."""
    today, visits = date.today(), [*running(WORDS["calendar"], site)]
    now = {"now": f"{today.year}-12-31 12:00"}
    start = starting(_CHECK, now, change=Crashing(), detail=" on 31 December")
    if not (visits and (yield (start,)).trace.is_sound):
        return
    for visit in visits:
        if today.month != 12:
            yield (
                start,
                *changed(visit.journey, _CHECK, start.detail, change=Crashing(visit.trace)),
            )
        journey = (start, *visit.state.then(_wait("1d"), *visit.way))
        change = Crashing(visit.trace, "on 1 January")
        yield changed(journey, _CHECK, " on 1 January", change=change)
