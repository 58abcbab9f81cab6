"""Each outside call that a journey made fails in turn, in each of the usual ways."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from plugincompass.checks.actions.action import PAGES, Action, command, opening
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.explore.life_cycle import switching
from plugincompass.checks.explore.plans import Plan, Steps, trial
from plugincompass.checks.explore.site_map import SiteMap
from plugincompass.checks.rules.conditions import Condition, Crashing
from plugincompass.checks.rules.failed_call_repeated import (
    VISITS,
    Retrying,
    outside_calls,
    waited_for,
)
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS
from plugincompass.checks.variations.replaying import changed, plain_visits, with_keys

_CHECK = "failing-services"
_PAGE = "<!DOCTYPE html><html><body><h1>Down for maintenance</h1></body></html>"
_FAILURES: dict[str, dict[str, Any]] = {
    "cannot be reached": {"error": "unreachable"},
    "times out": {"error": "timeout"},
    "answers 500 with JSON": {"status": 500, "json": {"error": "Internal Server Error"}},
    "answers with an HTML page": {"body": _PAGE, "headers": {"content-type": "text/html"}},
}


@trial(_CHECK, "crash")
def failing_services(site: SiteMap) -> Iterator[Plan]:
    """Answers each outside call with no connection, a timeout, a 500 with JSON and an HTML page,
    and sees whether a page repeats a call that has failed."""
    for visit in plain_visits(site):
        yield from _failing(visit.trace, site)
    if _untried_at_start(site):
        yield _at_start(site)


def _untried_at_start(site: SiteMap) -> list[str]:
    start = site.at_start
    calls = ((call.url, start.blame.of_stack(call.stack)) for call in outside_calls(start))
    return [url_pattern(url) for url, origin in calls if not site.is_known("calls", origin)]


def _at_start(site: SiteMap) -> Steps:
    """Activation or the first visits made a call, whose failure the plugin may remember."""
    line = command("wp transient delete --all --skip-plugins")
    forgetting = Action("deleting the transients", "other", _CHECK, line)
    off = switching("deactivate", "deactivation", _CHECK, site)
    for *before, last in (
        (opening("dashboard", "page", _CHECK, "/wp-admin/", ADMINISTRATOR),),
        (opening("front page", "page", _CHECK, "/"),),
        (off, switching("activate", "activation", _CHECK, site)),
    ):
        if _untried_at_start(site):
            visit = yield (forgetting, *before, replace(last, change=Condition()))
            yield from _failing(visit.trace, site)
    for url in _untried_at_start(site):
        site.leave_out(_CHECK, f"a failure of {url}", "The plugin calls it only once.")


def _failing(trace: Trace, site: SiteMap) -> Steps:
    *before, action = trace.journey
    for call in outside_calls(trace):
        origin, url = trace.blame.of_stack(call.stack), url_pattern(call.url)
        site.is_new("calls", origin)
        # One function may make the call for several others, each of which reads the reply.
        callers = tuple(f for f in map(trace.blame.of_frame, call.stack) if f.source == "plugin")
        if not site.is_new(_CHECK, url, callers[:3]):
            continue
        for words, reply in _FAILURES.items():
            if not (call.outcome == "blocked" and reply.get("error") == "unreachable"):
                others = action.scenario.get("http_mocks", ())
                mocked = with_keys(action, http_mocks=[{"url": url, **reply}, *others])
                change = Crashing(trace, f"when {url} {words}")
                yield changed((*before, mocked), _CHECK, f" while a service {words}", change=change)
    if action.kind in PAGES and _is_seen_often(trace):
        for origin, call in waited_for(trace).items():
            if site.is_new("retrying", origin):
                mocked = action.with_keys(
                    http_mocks=[{"url": url_pattern(call.url), "error": "timeout"}]
                )
                views = (*before, *[replace(mocked, asks="")] * VISITS)
                yield changed(views, _CHECK, " while a service is down", change=Retrying())


def _is_seen_often(trace: Trace) -> bool:
    """One of WordPress's pages, or content that the plugin means to serve from a cache."""
    is_cached = trace.source.find_text("set_transient") and trace.action.user == ANONYMOUS
    return bool(trace.action.kind in ("core page", "page") or is_cached)


def url_pattern(url: str) -> str:
    """Without the query and the parts of the path that may be keys or ids."""
    parts = re.split("[?#]", url)[0].split("/")
    host = re.sub("//.*@", "//*", "/".join(parts[:3]))
    return "/".join([host, *("*" if re.search(r"\d{3}|.{24}", p) else p for p in parts[3:])])
