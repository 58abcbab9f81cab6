"""Scenarios that would pass on a plugin that does not work."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from plugincompass.checks.actions.command import run_command
from plugincompass.checks.actions.output import Output
from plugincompass.checks.actions.page_parts import own_part
from plugincompass.checks.actions.perform import send
from plugincompass.checks.actions.shortcode import content_and_tag
from plugincompass.checks.html import plain, visible_text
from plugincompass.checks.scenarios.assertions import check_assertions
from plugincompass.checks.site.request import Page
from plugincompass.checks.site.session import SiteSession
from plugincompass.checks.site.step import Step
from plugincompass.checks.site.writes import lasting_writes
from plugincompass.findings.records import HttpCall
from plugincompass.models.scenario import Scenario

# These fail by themselves when the plugin's part is missing or wrong.
_CHECK_THEMSELVES = ("hook", "block", "checkout")
_MAY_BE_CORES = ("endpoint", "admin_page", "custom", "ajax", "shortcode")
_NAMES_THE_PLUGIN = re.compile(r"\{(plugin_slug|error_log|table_prefix)\}|wp-errors\.log")
_NOT_SERVED = (".php", ".txt", ".md", ".pot", ".yml")
_OF_THE_PLUGIN = "Expect something that only the plugin prints, stores or sends."


async def warn_if_weak(step: Step, scenario: Scenario, output: Output) -> None:
    """For a scenario that has passed. It gets at most one warning."""
    if not step.session.options.warns_of_weakness:
        return
    has_stored = bool(lasting_writes(await step.records()))
    if weakness := says_too_little(scenario, has_stored=has_stored):
        step.warn_of_weakness(weakness, _OF_THE_PLUGIN)
    elif (page := output.page) and page.status == 404 and '"rest_no_route"' in page.text:
        if "rest_no_route" not in str(step.result.assertions):
            advice = "Correct its address or method. If it must not exist, expect rest_no_route."
            step.warn_of_weakness(
                "the 404 is WordPress's own, since there is no such route.", advice
            )
    elif page and _is_only_in_menu(scenario, page):
        advice = "Expect words of the page itself, or add a selector for its own markup."
        step.warn_of_weakness(
            f"only WordPress's menu or toolbar shows {scenario.expected_text!r}.", advice
        )
    elif (
        not has_stored
        # A control would call an allowed host a second time.
        and not (await step.records()).of(HttpCall)
        and _may_not_need_plugin(step, scenario)
        and await _holds_without(step, scenario)
    ):
        step.warn_of_weakness("it would pass with the plugin switched off.", _OF_THE_PLUGIN)


def says_too_little(scenario: Scenario, *, has_stored: bool) -> str:
    """A step that captures a value, or a command that stores one, is there for later steps."""
    prepares = scenario.capture or (has_stored and not scenario.makes_request)
    said = scenario.assertions.model_dump(exclude_defaults=True).keys() - {"any_status", "held_by"}
    if (
        prepares
        or scenario.type in _CHECK_THEMSELVES
        or scenario.css_selector
        or scenario.expected_text
    ):
        return ""
    if said == {"not_contains"}:
        return "it only says what must be absent, which holds for an empty answer too."
    return "" if said else "it has no assertion, so it notices only a crash or a refusal."


def _is_only_in_menu(scenario: Scenario, page: Page) -> bool:
    said = scenario.assertions.model_dump(exclude_defaults=True).keys() - {"status_code"}
    is_page = scenario.type in ("endpoint", "admin_page") and page.is_html and "page=" in page.url
    if (
        not (is_page and scenario.expected_text)
        or said
        or scenario.selector
        or scenario.wp_cli_command
    ):
        return False
    return plain(scenario.expected_text) not in visible_text(own_part(page.text))


def _may_not_need_plugin(step: Step, scenario: Scenario) -> bool:
    """A control costs time, so it is for a scenario in which nothing points to the plugin."""
    expected, session = scenario.assertions, step.session
    # What the plugin guards is refused without it too, and that is still worth a test.
    is_refusal = expected.status_code in (400, 401, 403, 405) or expected.wp_cli_success is False
    if scenario.type not in _MAY_BE_CORES or is_refusal or scenario.after:
        return False
    # An earlier step has made what it opens.
    if any(value and value in (scenario.url or "") for value in session.captured.values()):
        return False
    if line := scenario.wp_cli_command:
        # A command may read what the plugin has stored, so its control needs a site without that.
        if not session.before_plugin or scenario.makes_request or _NAMES_THE_PLUGIN.search(line):
            return False
        if session.plugin.slug in line or any(_are_named(re.findall(r"\w+_\w+", line), session)):
            return False
    path = urlsplit(scenario.url or "").path.strip("/").partition("/")[0]
    texts = [*expected.contains, scenario.expected_text or "", path * (expected.status_code == 404)]
    if scenario.type == "shortcode":
        texts = [content_and_tag(scenario.subject or "")[1]]
    elif scenario.type == "ajax":
        texts = [str((scenario.data or {}).get("action", ""))]
    selectors = " ".join([scenario.css_selector or "", *expected.selector_count])
    return not any(_are_named([*texts, *names_in(selectors)], session))


def names_in(selector: str) -> list[str]:
    return re.findall(r"[#.]([\w-]+)", re.sub(r"\[[^\]]*\]", "", selector))


def _are_named(texts: list[str], session: SiteSession) -> Iterator[bool]:
    """In what runs or is served, so not in a readme or in PHP's comments."""
    others = [code for name, code in session.plugin.files.items() if not name.endswith(_NOT_SERVED)]
    for text in filter(None, texts):
        word = text.encode(errors="replace")
        yield bool(session.source.find_text(text)) or any(word in code for code in others)


def can_never_match(selector: str, session: SiteSession) -> bool:
    """For one that matched nothing in a test. What the plugin's files name may come in another."""
    names = [re.escape(name).encode(errors="replace") for name in names_in(selector)]
    code = b"\0".join(session.plugin.files.values())
    return not (names and all(re.search(rb"(?<![\w-])%b(?![\w-])" % one, code) for one in names))


async def _holds_without(step: Step, scenario: Scenario) -> bool:
    # Its check would need a control of its own.
    absent, line = scenario.assertions.not_contains, scenario.wp_cli_command
    expected = scenario.assertions.model_copy(update={"not_contains": []})
    scenario = scenario.model_copy(update={"assertions": expected})
    async with step.control(start=step.session.before_plugin if line else None) as control:
        output = await (run_command(control, line, None) if line else send(control, scenario))
        await check_assertions(control, scenario, [output])
    return not (control.result.failures or any(text in output.text for text in absent))
