"""The shortcode scenario: render it in a real page."""

import re
import secrets

from plugincompass.checks.scenarios.assertions import Output
from plugincompass.checks.scenarios.requests import check_status, page_output, user_of
from plugincompass.checks.site.replies import Shortcodes
from plugincompass.checks.site.request import Request
from plugincompass.checks.site.step import Step
from plugincompass.findings.records import Rendered
from plugincompass.models.scenario import Scenario


def page_holding(content: str, user: str, watched: list[str], *, keep: bool = False) -> Request:
    """A request for a page that it creates. `watched` names the shortcodes and blocks to observe."""
    slug = f"page-{secrets.token_hex(4)}"
    request = Request(f"/{slug}/", user=user)
    return request.with_call("page", slug=slug, content=content, tags=watched, keep=keep)


async def render_shortcode(step: Step, scenario: Scenario) -> Output:
    content = (scenario.subject or "").strip()
    if "[" not in content:
        content = f"[{content}]"
    tag = re.split(r"[\s/\]]", content.partition("[")[2].lstrip())[0]
    step.result.command = content
    page = await step.request(page_holding(content, user_of(scenario), [tag]))
    step.show(page)
    output = page_output(page)
    rendered = (await step.records()).of(Rendered)
    if rendered:
        step.result.output = output.gist = rendered[-1].printed + rendered[-1].message
    elif not await step.breakage() and scenario.assertions.status_code in (None, 200):
        registered = (page.reply(Shortcodes) or Shortcodes(shortcodes=[])).shortcodes
        if tag in registered:
            step.fail(f"Expected a page that shows [{tag}]; got {page.url} without it.")
        else:
            step.fail(f"Expected the shortcode [{tag}]; registered are: {', '.join(registered)}.")
    check_status(step, scenario, page)
    return output
