"""A form, link or call as a request that anyone could send."""

import re
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from plugincompass.checks.actions.action import (
    ANY_ANSWER,
    ITS_ADDRESS,
    Action,
    Change,
    Journey,
    scenario,
)
from plugincompass.checks.actions.trace import nonces_made_for
from plugincompass.checks.explore.site_map import Visit
from plugincompass.checks.forms.ownership import is_site_specific
from plugincompass.checks.forms.request_texts import as_data, rewritten
from plugincompass.checks.site.request import Pairs


@dataclass(frozen=True)
class PlainRequest:
    """A form, link or call as a plain request, with no nonce or other secret of its page."""

    before: Journey
    action: Action
    nonce_action: str | None
    nonce_field: str | None

    def sent(self, user: str, change: Change, detail: str, **keys: Any) -> Journey:
        action = self.action.with_keys(user=user, **keys)
        return (*self.before, replace(action, check="guards", change=change, detail=detail))


def plain_request(visit: Visit) -> PlainRequest:
    action, trace = visit.action, visit.trace
    if action.kind == "call":
        keys = (action.scenario.get("nonce_action"), action.scenario.get("nonce_field"))
        # What a script took from its page is a secret of that page.
        written = rewritten(action.scenario, lambda _, text: re.sub(r"\{token_\w+\}", "", text))
        action = replace(action, scenario=written, alternatives=())
        action = action.with_keys(nonce_action=None, nonce_field=None, headers=None)
        return PlainRequest(visit.journey[:-1], action, *keys)
    site, nonces = trace.blame.site.url, nonces_made_for(trace.start)
    nonce = next(
        ((nonces[value], name) for name, value in trace.sent if value in nonces), (None, None)
    )

    def portable(pairs: Pairs) -> Pairs:
        kept = (
            pair for pair in pairs if not any(map(is_site_specific, pair)) and pair[1] not in nonces
        )
        return [(n, v.replace(site, "{site_url}")) for n, v in kept if n != "_wp_http_referer"]

    address = urlsplit(trace.url)
    query, url, is_get = (
        portable(parse_qsl(address.query)),
        address.path,
        trace.request.method == "GET",
    )
    is_on_our_page = visit.leg[0].kind == "content" and url.startswith("/page-")
    url = "{page}" if is_on_our_page else url
    url += f"?{urlencode(query)}" if query and not is_get else ""
    data = as_data(query if is_get else portable(trace.request.fields))
    sending = scenario(
        "endpoint", url=url, method=trace.request.method, data=data, assertions=ANY_ANSWER
    )
    takes = ITS_ADDRESS if is_on_our_page else {}
    bare = Action(
        action.label,
        "other",
        "guards",
        sending,
        callback=action.callback,
        continues=is_on_our_page,
        takes=takes,
    )
    return PlainRequest(visit.journey[:-1], bare, *nonce)
