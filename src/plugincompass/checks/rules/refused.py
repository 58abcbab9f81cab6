"""A form or link of the plugin's that is turned away, whatever a person enters.

Each sign is read from WordPress's own refusal or from the nonce's check, so no value is in doubt.
"""

from collections.abc import Iterator
from urllib.parse import parse_qs, urlsplit

from plugincompass.checks.actions.trace import Trace, nonces_made_for
from plugincompass.checks.html import visible_text
from plugincompass.checks.rules.locating import of_callback
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.checks.rules.sending import (
    Failure,
    first_failure,
    has_effect,
    origin_naming,
    stopped_for_nonce,
)
from plugincompass.checks.site.request import Page, is_visitor
from plugincompass.findings.blame import first_origin
from plugincompass.findings.records import Redirect, WpDie

_QUERY_VARIABLES = ("name", "year", "day", "hour", "minute", "author", "p", "error", "attachment")


@rule()
def refused(trace: Trace) -> Iterator[Suspicion]:
    signs = (_nonce_refused, _no_handler, _no_route, _no_row, _not_registered, _dead_end)
    if found := first_failure(trace, signs):
        yield found


def _nonce_refused(trace: Trace) -> Failure | None:
    """A handler may try several nonces, to learn which form was sent."""
    blame, checks = trace.blame, trace.nonce_checks
    hint = "Check the nonce with the same action and field name that it is made with."
    if origin := stopped_for_nonce(trace.page.first.records, blame):
        # An admin page has sent its status by then.
        proof = {"selector_count": {".wp-die-message": 0}} if trace.action.kind == "link" else None
        return Failure("is always refused: the check of its nonce fails.", origin, hint, proof)
    if has_effect(trace) or trace.script == "options.php" or any(c.is_valid for c in checks):
        return None
    made = nonces_made_for(trace.start)
    carried = {made[value] for _, value in trace.sent if value in made}
    for check in checks:
        if check.value in made and made[check.value] in carried:
            what = (
                f"is always refused: its nonce is made for '{made[check.value]}', and checked "
                f"for '{check.action}'."
            )
            return Failure(what, blame.of_stack(check.stack), hint)
        if not check.value and (check.action in carried or trace.page.first.records.of(WpDie)):
            what = (
                f"is always refused: the nonce for '{check.action}' is not where it is looked for."
            )
            return Failure(what, blame.of_stack(check.stack), hint)
    return None


def _stopped_by_core(trace: Trace, page: Page) -> bool:
    stops, blame = page.records.of(WpDie), trace.blame
    return page.status >= 400 and any(blame.of_stack(s.stack).source == "core" for s in stops)


def _no_handler(trace: Trace) -> Failure | None:
    first, action = trace.page.first, dict(trace.sent).get("action", "")
    if trace.script not in ("admin-post.php", "admin-ajax.php") or has_effect(trace):
        return None
    if not (first.status == 400 and _stopped_by_core(trace, first)):
        return None
    prefix = "admin_post_" if trace.script == "admin-post.php" else "wp_ajax_"
    hook = prefix + "nopriv_" * is_visitor(trace.request.user) + action
    origin = origin_naming(trace, prefix + action, f"{prefix}nopriv_{action}", action)
    who = "visitors" if is_visitor(trace.request.user) else "users"
    what = f"has no handler for {who}: nothing is hooked on {hook}."
    return Failure(what, origin, f"Hook its handler on {hook}, whenever the plugin loads.")


def _no_route(trace: Trace) -> Failure | None:
    if trace.page.status != 404 or not trace.page.text.startswith('{"code":"rest_no_route"'):
        return None
    hint = "Register the route on rest_api_init, with that path and method."
    return Failure("leads to a route that does not exist.", origin_naming(trace), hint)


def _no_row(trace: Trace) -> Failure | None:
    """Visitors may be denied a row on purpose, but not one with the id 0, nor wp-admin a saved one."""
    first, saving = trace.page.first, trace.previous
    is_dead = trace.action.kind == "link" and first.status == 404 and first.records.of(WpDie)
    if not (is_dead and saving) or has_effect(trace):
        return None
    is_saved = saving.action.form and all(write.verb != "delete" for write in saving.own_writes)
    if "0" not in dict(trace.sent).values() and not (is_saved and "/wp-admin/" in trace.url):
        return None
    causes = (*saving.page.first.records.of(Redirect), *saving.own_writes)
    origins = (trace.blame.of_stack(cause.stack) for cause in causes)
    origin = next((one for one in origins if one.source == "plugin"), None)
    hint = (
        "Give it the row's present id or name. $wpdb->insert_id is that of the last insert alone."
    )
    return Failure(f"answers 404 for {trace.url[:120]}.", origin, hint)


def _not_registered(trace: Trace) -> Failure | None:
    first, group = trace.page.first, dict(trace.sent).get("option_page", "")
    if trace.script != "options.php" or has_effect(trace):
        return None
    source = trace.source
    if not group and first.status == 200:
        what = "saves nothing: it is sent to options.php with no option group."
        hint = "Call settings_fields() inside the form, with the group of register_setting()."
        return Failure(what, origin_naming(trace, "options.php"), hint)
    if not _stopped_by_core(trace, first):
        return None
    origin = first_origin(source.calls_naming(group, "settings_fields"))
    hint = (
        "Give settings_fields() the group that register_setting() is given on admin_init. For "
        f"roles below administrator, also filter option_page_capability_{group}."
    )
    what = f"cannot be saved. WordPress answers: {visible_text(first.text)[:160]}"
    return Failure(what, origin or origin_naming(trace, group), hint)


def _dead_end(trace: Trace) -> Failure | None:
    answer, blame = trace.page, trace.blame
    redirects = (blame.of_stack(r.stack) for r in answer.first.records.of(Redirect))
    sender = next((origin for origin in redirects if origin.source == "plugin"), None)
    is_refused = "/wp-admin/" in answer.url and "page=" in answer.url
    if is_refused and _stopped_by_core(trace, answer) and not _has_closed_its_page(trace):
        address = answer.url.removeprefix(blame.site.url)
        what = f"leads to {address[:120]}, which WordPress refuses with HTTP {answer.status}."
        origin = sender or origin_naming(trace, dict(trace.sent).get("page", ""))
        return Failure(
            what, origin, "Use the slug and the parent that the page is registered with."
        )
    if trace.script == "admin-post.php" and _is_blank(answer.first):
        hint = "End the handler with wp_safe_redirect() and exit."
        origin = of_callback(blame, trace.action.callback)
        return Failure("ends on a blank page.", origin, hint, {"contains": ["<"]})
    is_same_page = urlsplit(answer.url).path == urlsplit(trace.start.url).path
    taken = [name for name, _ in trace.sent if name in _QUERY_VARIABLES]
    if answer.status == 404 and is_same_page and taken and not answer.records.of(WpDie):
        what = f"ends on a 404 page: WordPress takes its field '{taken[0]}' for a query variable."
        origin = origin_naming(trace, f'name="{taken[0]}"', f"name='{taken[0]}'")
        return Failure(what, origin, "Give the field a name with the plugin's prefix.")
    return None


def _has_closed_its_page(trace: Trace) -> bool:
    """The address is that of the page which offered it, so what was stored keeps the user out."""
    before, after = (urlsplit(page.url) for page in (trace.start, trace.page))
    slugs = [parse_qs(address.query).get("page") for address in (before, after)]
    return bool(trace.writes) and before.path == after.path and slugs[0] == slugs[1]


def _is_blank(page: Page) -> bool:
    is_download = "content-disposition" in page.headers or "refresh" in page.headers
    return page.status == 200 and page.is_html and not (page.text.strip() or is_download)
