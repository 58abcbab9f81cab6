"""An outside call is answered with what the plugin looks for in a reply, so that its work goes on."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.explore.deeper import pages_showing
from plugincompass.checks.explore.plans import Steps, guess
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.structured_values import sample_with
from plugincompass.checks.rules.failed_call_repeated import outside_calls
from plugincompass.checks.rules.made_up import MadeUp
from plugincompass.checks.variations.failing_services import url_pattern
from plugincompass.checks.variations.replaying import changed, plain_visits
from plugincompass.checks.variations.sample_feeds import feed_for
from plugincompass.findings.fault import Origin
from plugincompass.findings.records import HttpCall
from plugincompass.source import tree
from plugincompass.source.plugin_source import Spot
from plugincompass.source.structure import structure_of

_CHECK = "service-replies"
_DETAIL = " with a made-up reply"
_MOST_JOURNEYS = 12
# One call may lead to another, as a token's does.
_MOST_CALLS = 4
_MOST_LOOKS = 4


@guess(_CHECK, "crash")
def made_up_replies(site: SiteMap) -> Iterator[Steps]:
    """Answers each outside call with a feed, or with JSON that has the keys which the plugin reads,
    so that the code after it runs. Only a crash that no other reply could prevent is an error."""
    richest = sorted(plain_visits(site), key=lambda visit: -len(visit.trace.blocks))
    calling = [
        visit
        for visit in richest
        if site.has_new(_CHECK, (tuple(_callers(c, visit.trace)) for c in _blocked(visit.trace)))
    ]
    return (_answering(visit, site) for visit in calling[:_MOST_JOURNEYS])


def _blocked(trace: Trace) -> list[HttpCall]:
    return [call for call in outside_calls(trace) if call.outcome == "blocked"]


def _callers(call: HttpCall, trace: Trace) -> list[Origin]:
    return [one for one in map(trace.blame.of_frame, call.stack) if one.source == "plugin"]


def _answering(visit: Visit, site: SiteMap) -> Steps:
    (*before, action), answered = visit.journey, visit
    mocks = {mock["url"]: mock for mock in action.scenario.get("http_mocks", ())}
    for _ in range(_MOST_CALLS):
        calls = {url_pattern(call.url): call for call in _blocked(answered.trace)}
        if not (new := [url for url in calls if url not in mocks]):
            break
        asking = answered.trace
        # The code does not always show that it wants a number.
        for has_numbers in (False, True):
            mocks |= {u: {"url": u, **_reply_to(calls[u], asking, has_numbers)} for u in new}
            mocked = action.with_keys(http_mocks=[*mocks.values()])
            answered = yield changed((*before, mocked), _CHECK, _DETAIL, change=MadeUp())
            if answered.trace.is_sound:
                break
    if answered.trace.is_sound and answered.has_run_new_code and answered.trace.own_writes:
        looks = [page for page in pages_showing([answered], site) if len(page) == 1]
        own = [look for (look,) in looks if look.kind in ("own page", "content")]
        for look in own[:_MOST_LOOKS]:
            later = replace(look.with_keys(http_mocks=[*mocks.values()]), continues=False)
            yield changed((*answered.journey, later), _CHECK, _DETAIL, change=MadeUp())


def _reply_to(call: HttpCall, trace: Trace, has_numbers: bool) -> dict[str, Any]:
    places = [(one.file, one.line) for one in _callers(call, trace)]
    file, line = places[0] if places else (None, None)
    node = trace.source.node_at(file, line)
    around = tree.find_all(tree.statement_of(node), *tree.CALLS) if node else []
    starts = (Spot(file, one) for one in around if file and tree.line_of(one) <= (line or 0))
    reply = structure_of(trace.source, *starts, stack=places)
    # WordPress gives an array with the body in it, and PHP's own functions give the body.
    decoded = reply.keys.get("body", reply).decoded
    if decoded and (decoded.keys or decoded.items):
        return {"json": sample_with(decoded, "", has_numbers=has_numbers)}
    callers = (trace.source.plugin.files.get(name or "", b"") for name, _ in places)
    return (None if decoded else feed_for(call, callers)) or {"json": {}}
