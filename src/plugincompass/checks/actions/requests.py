"""Scenarios that request a URL: endpoint, admin_page and ajax."""

import json
import re
from collections.abc import Iterator
from urllib.parse import urlencode

from pydantic import JsonValue

from plugincompass.checks.actions.output import Output, page_output
from plugincompass.checks.actions.page_parts import own_part
from plugincompass.checks.forms.sample_files import file_of
from plugincompass.checks.html import plain, texts_of, visible_text
from plugincompass.checks.site.replies import Nonces
from plugincompass.checks.site.request import (
    AJAX_URL,
    ANONYMOUS,
    Page,
    Request,
    is_visitor,
)
from plugincompass.checks.site.step import Step
from plugincompass.findings.records import AjaxHandlers, Redirect, WpDie
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.scenario import Scenario

_NOTICES = "#wpbody-content > :is(.notice, .update-nag, .updated, .error)"
NONCE_FIELDS = ("_wpnonce", "_ajax_nonce", "nonce", "security")


def form_fields(value: JsonValue, name: str = "") -> Iterator[tuple[str, str]]:
    """Flatten nested data to the bracketed names that PHP reads."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from form_fields(item, f"{name}[{key}]" if name else str(key))
    elif value is not None:
        yield name, str(int(value) if isinstance(value, bool) else value)


async def request_url(step: Step, scenario: Scenario) -> Output:
    request = await request_for(step, scenario, scenario.acting_user)
    page = await step.request(request)
    describe(step, request, page)
    check_status(step, scenario, page)
    if page.is_login and "wp-login.php" not in request.url:
        if scenario.assertions.status_code in (None, page.status):
            check_login_page(step, scenario, request.url)
    elif scenario.type == "admin_page" and page.status == 200 and not page.text.strip():
        step.fail("Expected a page; got a blank one.")
    elif scenario.type == "admin_page" and page.status == 200 and "page=" in page.url:
        _check_own_admin_page(step, scenario, page)
    return page_output(page)


def check_login_page(step: Step, scenario: Scenario, expected: str) -> None:
    """For an answer that is the login page. The scenario's own assertions come first."""
    if scenario.checks_content or scenario.assertions.any_status:
        return
    redirects = (
        step.pages[-1][1].earlier[-1].records.of(Redirect) if step.pages[-1][1].earlier else []
    )
    senders = (step.session.blame.of_stack(redirect.stack).source for redirect in redirects)
    if "plugin" in senders and scenario.type == "endpoint":
        advice = "Expect something that the right page shows."
        step.warn_of_weakness("the plugin sent it on to the login page.", advice)
    else:
        step.fail(f"Expected {expected}; got sent to the login page.")


def _check_own_admin_page(step: Step, scenario: Scenario, page: Page) -> None:
    """WordPress prints its menu first, so a page that shows nothing still looks like one."""
    expected, own = scenario.assertions, own_part(page.text, without=_NOTICES)
    if not page.is_html or expected.any_status or page.records.has_crash:
        return
    if any(step.session.blame.of_stack(s.stack).source == "plugin" for s in page.records.of(WpDie)):
        said = " ".join(texts_of(page.text, ".wp-die-message"))
        wanted = [*expected.contains, *filter(None, [scenario.expected_text])]
        if not any(plain(text) in said for text in wanted):
            step.fail(f"Expected a page; the plugin ended it with wp_die(): {said[:200]!r}.")
    elif 'id="wpbody-content"' in page.text and not own.strip():
        is_in_notice = plain(scenario.expected_text or "\0") in visible_text(own_part(page.text))
        if not is_in_notice:
            step.fail("Expected a page; its callback printed nothing.")


async def post_ajax(step: Step, scenario: Scenario) -> Output:
    request = await request_for(step, scenario, scenario.acting_user)
    page = await step.request(request)
    # A request that ends before admin_init does not say.
    handlers = next(iter(page.records.of(AjaxHandlers)), AjaxHandlers(users=True, visitors=True))
    if not scenario.user and handlers.visitors and not handlers.users:
        request = await request_for(step, scenario, ANONYMOUS)
        page = await step.request(request)
    describe(step, request, page)
    expected = scenario.assertions
    has_handler = handlers.visitors if is_visitor(request.user) else handlers.users
    said = (*expected.contains, scenario.expected_text, expected.equals)
    expects_zero = "0" in said
    effects = (
        expected.mail,
        expected.mail_count,
        expected.mail_contains,
        expected.http_called,
        expected.http_body_contains,
        expected.stores,
    )
    expects_effect = any(effects) or scenario.wp_cli_command
    if expected.any_status:
        check_status(step, scenario, page)
    elif not has_handler and expected.status_code != page.status:
        hook = "wp_ajax_nopriv_" if is_visitor(request.user) else "wp_ajax_"
        step.fail(f"Expected a handler on {hook}{scenario.ajax_action}; got none.")
    # WordPress prints 0 itself when the handler returns without replying.
    elif (page.status, page.text) == (200, "0") and not (expects_zero or expects_effect):
        step.fail("Expected a reply from the handler; got only WordPress's own '0'.")
    elif page.text.strip() == "-1" and page.status < 400 and "-1" not in said:
        step.fail("Expected a reply from the handler; got '-1', WordPress's word for a refusal.")
    else:
        check_status(step, scenario, page)
    return page_output(page)


def check_status(step: Step, scenario: Scenario, page: Page) -> None:
    expected = scenario.assertions.status_code
    said = page_output(page).quoted
    if page.redirect_loop:
        step.fail(f"Expected a page; got redirects without end at {page.url}.")
    elif not page.status:
        step.fail("Expected a response; got none in time.")
    elif expected and page.status != expected:
        step.fail(f"Expected HTTP {expected}; got {page.status} with {said()}.")
    elif not (expected or scenario.assertions.any_status) and page.status >= 400:
        step.fail(f"Expected an HTTP status below 400; got {page.status} with {said()}.")


def describe(step: Step, request: Request, page: Page) -> None:
    who = "" if request.user == ANONYMOUS else f" as {request.user}"
    step.result.command = f"{request.method} {request.url}{who}"
    step.show(page)


async def request_for(step: Step, scenario: Scenario, user: str) -> Request:
    url = scenario.url or AJAX_URL
    if scenario.type == "admin_page" and "wp-admin" not in url and not url.startswith("/"):
        url = f"/wp-admin/{url}"
    has_body = scenario.data is not None or scenario.json_body is not None or scenario.files
    method = scenario.method or ("POST" if has_body or scenario.type == "ajax" else "GET")
    fields = dict(scenario.data or {})
    headers = {name: _header(name, value) for name, value in (scenario.headers or {}).items()}
    named = {name.lower() for name in headers}
    if scenario.type == "ajax":
        fields["action"] = scenario.ajax_action
    if scenario.nonce_action:
        nonce = await _nonce(step, scenario.nonce_action, user)
        names = [scenario.nonce_field] if scenario.nonce_field else NONCE_FIELDS
        fields = {**dict.fromkeys(names, nonce), **fields}
    # Without this header the REST API ignores the login cookies.
    is_rest = "wp-json" in url or "rest_route=" in url
    if is_rest and not is_visitor(user) and "x-wp-nonce" not in named:
        headers["X-WP-Nonce"] = (await step.session.login(user)).nonces["wp_rest"]
    pairs = list(form_fields(fields))
    stop_at = scenario.assertions.status_code
    if scenario.files:
        files = [(name, file_of(file)) for name, file in scenario.files.items()]
        return Request(url, user=user, headers=headers, stop_at=stop_at).with_files(pairs, files)
    form, body, content_type = urlencode(pairs), b"", None
    if scenario.json_body is not None:
        body, content_type = json.dumps(scenario.json_body).encode(), "application/json"
    elif method not in ("GET", "HEAD"):
        form, body, content_type = "", form.encode(), "application/x-www-form-urlencoded"
    if form:
        url += ("&" if "?" in url else "?") + form
    if content_type and "content-type" not in named:
        headers["Content-Type"] = content_type
    return Request(url, method, user, body, headers, stop_at=stop_at, fields=pairs if body else ())


def _header(name: str, value: str) -> str:
    if re.search(r"[\r\n\0]", value := value.strip()):
        raise InvalidRequest(
            "invalid_request",
            f"A captured value gives the header {name} more than one line.",
            "Capture a single line, for example with a regex.",
        )
    return value


async def _nonce(step: Step, action: str, user: str) -> str:
    login = await step.session.login(user)
    if known := login.plugin_nonces.get(action) or (
        action != "wp_rest" and login.nonces.get(action)
    ):
        return known
    asking = Request("/", user=user, follow=False).with_call(
        "nonces", actions=[action], goes_on=False
    )
    made = (await step.request(asking)).reply(Nonces)
    # A plugin that cannot load fails the request itself; one that redirects all is left out.
    if not made and not (await step.records()).has_crash:
        made = (await Step(step.session, without_plugin=True).request(asking)).reply(Nonces)
    return made.nonces[0] if made else ""
