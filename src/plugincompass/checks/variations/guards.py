"""A request that stored something is sent again: by lower roles, and without its nonce."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from urllib.parse import urlencode

from plugincompass.checks.actions.action import (
    Basis,
)
from plugincompass.checks.explore.plans import Steps, variation
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.registry import check
from plugincompass.checks.rules.guard_missing import Forgery
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS
from plugincompass.checks.site.writes import Target, target_of
from plugincompass.checks.variations.plain_requests import PlainRequest, plain_request
from plugincompass.checks.variations.uses import (
    LOWER_ROLES,
    USING_CHECKS,
    handler_name,
    is_handled_by_core,
    is_use,
    subject_of,
)

_WRONG_NONCE = "0123456789"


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
        yield _forging(visit, site, plain_request(visit))


def _forging(visit: Visit, site: SiteMap, bare: PlainRequest) -> Steps:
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
    user = "subscriber" if user == visit.state.member else user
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
