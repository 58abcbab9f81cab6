"""Scenarios that would pass on a plugin that does not work."""

from plugincompass.checks.actions.page_parts import own_part
from plugincompass.checks.html import plain, texts_of, visible_text
from plugincompass.checks.site.request import Page
from plugincompass.checks.site.step import Step
from plugincompass.models.scenario import Scenario


async def warn_if_met_without_plugin(step: Step, scenario: Scenario, page: Page) -> None:
    """It costs a request, so it is asked only where the plugin's files lack all that is expected."""
    request, expected = step.pages[0][0], scenario.assertions
    wanted = [*expected.contains, *filter(None, [scenario.expected_text])]
    is_read = scenario.type in ("endpoint", "admin_page") and request.method == "GET"
    said = expected.model_dump(exclude_defaults=True).keys() - {"contains", "status_code"}
    if not (is_read and wanted and page.is_html) or said or scenario.wp_cli_command:
        return
    text = plain(scenario.expected_text or "")
    if "page=" in request.url and text and not (scenario.selector or expected.contains):
        if text not in visible_text(own_part(page.text)):
            advice = "Expect words of the page itself, or add a selector for its own markup."
            step.warn_of_weakness(f"only WordPress's menu or toolbar shows {text!r}.", advice)
        return
    files = step.session.plugin.files.values()
    if any(one.encode(errors="replace") in content for one in wanted for content in files):
        return
    async with step.control() as control:
        bare = await control.request(request)
    shown = texts_of(bare.text, scenario.selector or "body")
    is_met = all(one in bare.text for one in expected.contains) and any(text in s for s in shown)
    if bare.status == page.status and is_met:
        advice = "Expect something that only the plugin prints, such as its own text or class."
        step.warn_of_weakness("it would pass with the plugin switched off.", advice)
