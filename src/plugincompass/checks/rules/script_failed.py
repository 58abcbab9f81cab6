"""A script's request that no entry could make work, and a form whose sending does nothing.

It needs no control: each sign is WordPress's own refusal, or the failed check of a nonce that the
page had just been given. A handler that turns a value away may answer as it likes.
"""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from plugincompass.checks.actions.browsing import Exchange, Use
from plugincompass.checks.actions.trace import Trace, nonces_made_for
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.checks.rules.sending import (
    FORM_FAILED,
    Failure,
    expected_effect,
    stopped_for_nonce,
)
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS
from plugincompass.checks.site.writes import lasting_writes
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import AjaxHandlers, NonceUse

SCRIPT_REQUEST_REFUSED = FindingType(
    "script_request_refused",
    "behaviour",
    "error",
    "A request that the plugin's script sends is always refused: its nonce fails, or its action or "
    "route does not exist.",
    "Make the script's address, action and nonce agree with the code that handles it.",
)
_NONE_REFUSED = {"assertions": {"no_console_errors": True}}
_REST_CODE = re.compile(r'\{"code":"(\w+)"')
_NONCE_HINT = (
    "Send the nonce under the name that the handler reads, and make it for the same action."
)


@rule()
def script_failed(trace: Trace) -> Iterator[Suspicion]:
    for use in trace.uses:
        yield from (Suspicion(fault, proof=proof) for fault, proof in failures_in(use, trace))


def failures_in(use: Use, trace: Trace) -> Iterator[tuple[Fault, dict[str, Any]]]:
    """Each with the keys that make its scenario fail."""
    page, effect = (
        trace.action.label.removesuffix(" in a browser"),
        {"assertions": expected_effect(trace)},
    )
    is_reloaded = use.let_through and use.let_through.method == "GET" and not use.let_through.fields
    if use.origin and (use.did_nothing or (is_reloaded and _had_entries(use, trace))):
        what = "nothing happens" if use.did_nothing else "the page reloads, and no field is sent"
        message = f"The form {use.label!r} on the {page} does nothing: once it is sent, {what}."
        hint = (
            "Check that the script awaits this form, by a selector that matches it, and sends it."
        )
        yield Fault(FORM_FAILED, use.origin, message, hint), effect
    for exchange in use.exchanges:
        name, blame = exchange.subject, trace.blame
        sender = exchange.sender or blame.of_script_text(f"'{name}'", f'"{name}"')
        is_repeated = any(o.subject == name and not _refusal(o, trace) for o in use.exchanges)
        if sender and not is_repeated and (refusal := _refusal(exchange, trace)):
            when = f"on using {use.label!r}" if use.label else "by itself"
            answer = " ".join(exchange.page.text.split())[:80]
            message = (
                f"The request {name}, which {sender.file}:{sender.line} sends {when} on the {page}, "
                f"{refusal.what} The answer is HTTP {exchange.page.status}: {answer}"
            )
            fault = Fault(
                SCRIPT_REQUEST_REFUSED, refusal.origin or sender, message, refusal.hint, name
            )
            # Nobody asked for it, and only members are meant to get an answer.
            if not use.actions and any(one.users for one in exchange.page.records.of(AjaxHandlers)):
                fault.doubt = Doubt.LITTLE_HARM if _lacks_handler(exchange) else None
            yield fault, _NONE_REFUSED if exchange.page.status >= 400 else effect


def _had_entries(use: Use, trace: Trace) -> bool:
    """And nothing explains why no script took them."""
    uses = trace.uses[: trace.uses.index(use)]
    return any(one.actions[-1]["action"] == "fill" for one in uses[-1:] if one.actions) and not any(
        one.exceptions or one.exchanges[:1] * bool(one.actions) for one in (*uses, use)
    )


def _lacks_handler(exchange: Exchange) -> bool:
    is_visitor = exchange.request.user == ANONYMOUS
    handlers = exchange.page.records.of(AjaxHandlers)
    return any(not (one.visitors if is_visitor else one.users) for one in handlers)


def _refusal(exchange: Exchange, trace: Trace) -> Failure | None:
    page, request, blame = exchange.page, exchange.request, trace.blame
    path, code = urlsplit(request.url).path, _REST_CODE.match(page.text)
    if page.records.has_crash or lasting_writes(page.records):
        return None
    if page.status == 400 and path.endswith("/admin-ajax.php") and page.text.strip() == "0":
        hook = "wp_ajax_" + "nopriv_" * (request.user == ANONYMOUS) + exchange.subject
        if "action" not in exchange.sent:
            hint = "Send the action as a form field or in the query. WordPress reads no JSON body."
            return Failure("names no action where WordPress looks for one.", None, hint)
        if _lacks_handler(exchange):
            hint = f"Hook its handler on {hook}, whenever the plugin loads."
            return Failure(f"has no handler: nothing is hooked on {hook}.", None, hint)
    if code and code[1] == "rest_no_route":
        hint = "Use the namespace, path and method that register_rest_route() is given."
        return Failure(f"finds no route for the method {request.method}.", None, hint)
    lacks_nonce = request.user == ADMINISTRATOR and page.status == 401
    lacks_nonce &= "x-wp-nonce" not in request.headers and "_wpnonce" not in exchange.sent
    if code and (
        code[1] == "rest_cookie_invalid_nonce" or (lacks_nonce and code[1] == "rest_forbidden")
    ):
        hint = "Send wp_create_nonce( 'wp_rest' ) in the header X-WP-Nonce."
        return Failure("is refused, since it has no valid nonce for the REST API.", None, hint)
    if path.endswith("/undefined") or (
        not path.endswith("/admin-ajax.php")
        and page.is_html
        and request.url.partition("?")[0] == trace.page.url.partition("?")[0]
        and blame.of_text(f"wp_ajax_{exchange.sent.get('action')}")
    ):
        hint = "Give the script admin_url( 'admin-ajax.php' ), under the name that it reads."
        return Failure("goes to no handler, since its address is undefined.", None, hint)
    is_refused = page.status >= 400 or re.match(r'\s*(-1$|\{"success":false)', page.text)
    return _nonce_refused(exchange, trace) if is_refused else None


def _nonce_refused(exchange: Exchange, trace: Trace) -> Failure | None:
    records, blame, made = exchange.page.records, trace.blame, nonces_made_for(trace.page)
    checks = [use for use in records.of(NonceUse) if use.use == "checked"]
    if any(check.is_valid for check in checks):
        return None
    for check in checks[-1:]:
        # It was right for whoever opened the page, and a script has logged them in or out since.
        if made.get(check.value) == check.action:
            return None
        given = f"was made for '{made[check.value]}'" if check.value in made else "is none"
        what = f"is always refused: what it sends as the nonce for '{check.action}' {given}."
        return Failure(what, blame.of_stack(check.stack), _NONCE_HINT)
    what = "is always refused: its nonce is not where the handler looks for it."
    origin = stopped_for_nonce(records, blame)
    return Failure(what, origin, _NONCE_HINT) if origin else None
