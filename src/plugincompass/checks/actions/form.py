"""The form scenario: load a page, fill in its form, and send it."""

from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from plugincompass.checks.actions.output import Output, page_output
from plugincompass.checks.actions.requests import (
    check_login_page,
    check_status,
    describe,
    form_fields,
)
from plugincompass.checks.actions.shortcode import content_and_tag, page_holding
from plugincompass.checks.forms.ownership import is_core_form
from plugincompass.checks.forms.parsing import Control, Form, forms_in
from plugincompass.checks.forms.sample_files import file_of
from plugincompass.checks.forms.sending import CannotFill, Entries, submission
from plugincompass.checks.html import plain, require_valid_selector
from plugincompass.checks.site.request import Page, Request
from plugincompass.checks.site.step import Step
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.scenario import Scenario


async def submit_form(step: Step, scenario: Scenario) -> Output:
    page, user = await _open_page(step, scenario)
    try:
        form = _chosen_form(scenario, page)
        request = _form_request(step, scenario, form, page, user)
    except CannotFill as lack:
        step.show(page)
        step.fail(f"Expected {lack}.")
        return page_output(page)
    page = await step.request(request)
    describe(
        step, replace(request, url=request.url.removeprefix(step.session.site.facts.url)), page
    )
    check_status(step, scenario, page)
    if page.is_login and "wp-login.php" not in request.url and not scenario.assertions.status_code:
        check_login_page(step, scenario, "the form's answer")
    return replace(page_output(page), form=form)


async def _open_page(step: Step, scenario: Scenario) -> tuple[Page, str]:
    """The page that holds the form, and who is looking at it."""
    user = scenario.acting_user
    if scenario.shortcode:
        content, tag = content_and_tag(scenario.shortcode)
        return await step.request(page_holding(content, user, [tag], keep=True)), user
    if scenario.url:
        return await step.request(Request(scenario.url, user=user)), user
    if not step.session.last_page:
        raise InvalidRequest(
            "invalid_request",
            f"The form scenario {scenario.name!r} has no page: no step before it opened one.",
            "Give it a url or a shortcode.",
        )
    page, viewer = step.session.last_page
    if scenario.user and user != viewer:
        raise InvalidRequest(
            "invalid_request",
            f"The form scenario {scenario.name!r} is for {user}, but {viewer} opened its page.",
            "Give it a url or a shortcode, or remove 'user'.",
        )
    return page, viewer


def _form_request(step: Step, scenario: Scenario, form: Form, page: Page, user: str) -> Request:
    files = {name: file_of(file) for name, file in (scenario.files or {}).items()}
    button = _button(form, scenario.submit, page) if scenario.submit else None
    entries = Entries(scenario.fields or {}, files, button, [*form_fields(scenario.data)])
    request = submission(form, entries, page.url, user)
    if not step.session.client.is_own(request.url):
        raise CannotFill(f"a form that is sent to this site; it goes to {request.url[:200]}")
    return replace(request, stop_at=scenario.assertions.status_code)


def _chosen_form(scenario: Scenario, page: Page) -> Form:
    if scenario.selector:
        require_valid_selector(scenario.selector)
    forms = forms_in(page.text, page.url, scenario.selector)
    names = {*(scenario.fields or ()), *(scenario.files or ())}
    if not scenario.selector:
        # The theme's search form must not stand in for a form that the plugin failed to print.
        forms = [f for f in forms if not is_core_form(f) or (names and names <= f.fields.keys())]
    if not forms:
        which = f" that matches {scenario.selector!r}" if scenario.selector else ""
        raise CannotFill(f"a form{which}; got HTTP {page.status} with {page_output(page).quoted()}")

    def fit(form: Form) -> tuple[int, bool]:
        has_button = any(_is_called(button, scenario.submit or "") for button in form.buttons)
        return sum(bool(form.named(name)) for name in names), has_button

    return max(forms, key=fit)


def _is_called(button: Control, name: str) -> bool:
    return (bool(name) and name in (button.name, button.values[0])) or plain(
        name
    ) == button.label != ""


def _button(form: Form, name: str, page: Page) -> Control:
    named = [button for button in form.buttons if _is_called(button, name)]
    try:
        matches = [] if named else LexborHTMLParser(page.text).css(name)
    except SelectolaxError:
        matches = []
    selected = [{key: value or "" for key, value in m.attributes.items()} for m in matches]
    if chosen := named or [button for button in form.buttons if button.attributes in selected]:
        return chosen[0]
    labels = ", ".join(repr(button.label) for button in form.buttons) or "none"
    raise CannotFill(f"a button {name!r}; the form has {labels}")
