"""The shortcode scenario: render it in a real page."""

import re
import secrets

from plugincompass.checks.bench import Step
from plugincompass.checks.client import Visit
from plugincompass.checks.scenarios.assertions import Output
from plugincompass.checks.scenarios.requests import check_status, page_output, user_of
from plugincompass.checks.traffic import probe_call
from plugincompass.findings.records import of_kind
from plugincompass.models.scenario import Scenario


def page_holding(content: str, user: str, watched: list[str], *, keep: bool = False) -> Visit:
    """A visit to a page that it creates. `watched` names the shortcodes and blocks to observe."""
    slug = f"page-{secrets.token_hex(4)}"
    visit = Visit(f"/{slug}/", user=user)
    return probe_call("page", visit, slug=slug, content=content, tags=watched, keep=keep)


async def render_shortcode(step: Step, scenario: Scenario) -> Output:
    content = (scenario.subject or "").strip()
    if "[" not in content:
        content = f"[{content}]"
    tag = re.split(r"[\s/\]]", content.partition("[")[2].lstrip())[0]
    step.result.command = content
    page = await step.visit(page_holding(content, user_of(scenario), [tag]))
    step.show(page)
    output = page_output(page)
    rendered = of_kind(await step.records(), "shortcode")
    if rendered:
        step.result.output = output.gist = rendered[-1].data["printed"] + rendered[-1].message
    elif not await step.breakage() and scenario.assertions.status_code in (None, 200):
        registered = [name for reply in await step.replies(page) for name in reply["shortcodes"]]
        if tag in registered:
            step.fail(f"Expected a page that shows [{tag}]; got {page.url} without it.")
        else:
            step.fail(f"Expected the shortcode [{tag}]; registered are: {', '.join(registered)}.")
    check_status(step, scenario, page)
    return output
