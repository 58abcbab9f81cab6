"""A request that stored something is sent again: by lower roles, and without its nonce."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from plugincompass.checks.actions.action import (
    ANY_ANSWER,
    ITS_ADDRESS,
    Action,
    Basis,
    Journey,
    scenario,
)
from plugincompass.checks.actions.trace import nonces_made_for
from plugincompass.checks.explore.plans import Steps, variation
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.ownership import is_site_specific
from plugincompass.checks.forms.request_texts import as_data, rewritten
from plugincompass.checks.registry import check
from plugincompass.checks.rules.guard_missing import Forgery
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, Pairs
from plugincompass.checks.site.writes import Target, target_of
from plugincompass.checks.variations.uses import (
    LOWER_ROLES,
    USING_CHECKS,
    handler_name,
    is_handled_by_core,
    is_use,
    subject_of,
)

_WRONG_NONCE = "0123456789"


@dataclass(frozen=True)
class _Bare:
    """A form, link or call as a plain request, with no nonce or other secret of its page."""

    before: Journey
    action: Action
    nonce_action: str | None
    nonce_field: str | None

    def sent(self, user: str, forgery: Forgery, detail: str, **keys: Any) -> Journey:
        action = self.action.with_keys(user=user, **keys)
        return (*self.before, replace(action, check="guards", change=forgery, detail=detail))


@check("guards", "security", builds_on=USING_CHECKS)
@variation
def guards(visit: Visit, site: SiteMap) -> Iterator[Steps]:
    """Repeats each request that stored something: without its nonce, and as lower roles."""
    action = visit.action
    has_stored = visit.has_acted if action.kind == "link" else visit.trace.own_writes
    # What the plugin offers to visitors is meant for them.
    is_public = (action.kind != "call" or action.exchange) and action.user == ANONYMOUS
    is_the_plugins = is_use(visit) and not (is_public or is_handled_by_core(visit))
    if has_stored and is_the_plugins and site.is_new("guards", subject_of(action)):
        yield _forging(visit, site, _bare(visit))


def _forging(visit: Visit, site: SiteMap, bare: _Bare) -> Steps:
    trace, user, name = visit.trace, visit.action.user, handler_name(visit)
    options = (write.key for write in trace.own_writes if write.table == "options")
    settings = {
        ("options", key)
        for key in options
        if any(site.source.calls_naming(key, "register_setting"))
    }
    forgery = Forgery(
        trace,
        "",
        _written_by_administrators(site) | settings,
        is_for_admin=visit.is_admin
        if visit.action.kind != "call"
        else _only_admin_pages_name(name, site),
        is_for_visitors=bool(
            visit.state.survey.hooked(f"(wp_ajax|admin_post)_nopriv_{_literal(name)}")
        ),
    )
    roles = (ANONYMOUS, *LOWER_ROLES)
    for role in roles[: roles.index(user) + (user == ANONYMOUS)] if user in roles else roles:
        has_nonce = bare.nonce_action is not None and site.gives_nonce(bare.nonce_action, role)
        # An author who gets no further than a subscriber would be refused alike.
        if role == "author" and not has_nonce:
            continue
        if _is_offered_to(role, name, site):
            return
        nonce = {"nonce_action": bare.nonce_action or None, "nonce_field": bare.nonce_field}
        sent = yield bare.sent(
            role, forgery, "", **(nonce if has_nonce and bare.nonce_action else {})
        )
        has_worked = {*map(target_of, trace.own_writes)} <= {*map(target_of, sent.trace.own_writes)}
        # Another site gains nothing by making an administrator do what anyone may.
        if has_worked and role != "author":
            return
    # WordPress checks the nonce of a REST request itself.
    is_rest = visit.action.check == "abilities" or re.search("wp-json/|rest_route=", trace.url)
    if user not in (ANONYMOUS, "subscriber") and not is_rest:
        yield bare.sent(user, replace(forgery, nonce="no"), " with no nonce")
        if bare.nonce_field:
            written, wrong = bare.action.scenario, {bare.nonce_field: _WRONG_NONCE}
            url = f"{written['url']}{'&' if '?' in written['url'] else '?'}{urlencode(wrong)}"
            keys = {"url": url} if "json" in written else {"data": written.get("data", {}) | wrong}
            yield bare.sent(user, replace(forgery, nonce="a wrong"), " with a wrong nonce", **keys)


def _literal(name: str) -> str:
    return "".join(letter if letter.isalnum() else "." for letter in name)


@lru_cache(maxsize=1)
def _written_by_administrators(site: SiteMap) -> set[Target]:
    """Through a form or link of wp-admin, or a route that turned visitors away."""
    uses = (
        v
        for v in site.visits
        if is_use(v) and v.action.user == ADMINISTRATOR and v.action.check != "handlers"
    )
    return {target_of(write) for visit in uses for write in visit.trace.writes}


def _is_offered_to(role: str, name: str, site: SiteMap) -> bool:
    """Whether one of that role's own forms or links goes to the same action."""
    offered = (v for v in site.visits if v.action.basis is Basis.OFFERED and not v.action.change)
    return bool(name) and any(
        v.action.user in (role, ANONYMOUS) and handler_name(v) == name for v in offered
    )


def _only_admin_pages_name(name: str, site: SiteMap) -> bool:
    """No page or script that a lower role was served names the action, but for wp-admin's frame."""
    scripts = site.scripts_naming(name) if name else set()
    pages = [
        (visit.is_admin, "page=" in visit.trace.url, visit.action.user)
        for visit in site.pages()
        if name and (name in visit.trace.page.text or scripts & visit.trace.assets)
    ]
    is_for_others = any(
        not is_admin or (is_own and user != ADMINISTRATOR) for is_admin, is_own, user in pages
    )
    return (True, True, ADMINISTRATOR) in pages and not is_for_others


def _bare(visit: Visit) -> _Bare:
    action, trace = visit.action, visit.trace
    if action.kind == "call":
        keys = (action.scenario.get("nonce_action"), action.scenario.get("nonce_field"))
        # What a script took from its page is a secret of that page.
        written = rewritten(action.scenario, lambda _, text: re.sub(r"\{token_\w+\}", "", text))
        action = replace(action, scenario=written, alternatives=())
        action = action.with_keys(nonce_action=None, nonce_field=None, headers=None)
        return _Bare(visit.journey[:-1], action, *keys)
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
    return _Bare(visit.journey[:-1], bare, *nonce)
