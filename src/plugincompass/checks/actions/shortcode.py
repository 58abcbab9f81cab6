"""The shortcode scenario: render it in a real page."""

import hashlib
import re
import secrets

from plugincompass.checks.actions.output import Output, page_output
from plugincompass.checks.actions.requests import check_status
from plugincompass.checks.html import plain, texts_of
from plugincompass.checks.site.replies import Shortcodes
from plugincompass.checks.site.request import Page, Request
from plugincompass.checks.site.step import Step
from plugincompass.findings.records import Rendered
from plugincompass.models.scenario import Scenario


def page_holding(content: str, user: str, watched: list[str], *, keep: bool = False) -> Request:
    """A request for a page that it creates. `watched` names the shortcodes and blocks to observe.

    One that is kept, as a form needs, has the same address each time.
    """
    digest = hashlib.sha256(content.encode(errors="replace")).hexdigest()
    slug = f"page-{digest[:8] if keep else secrets.token_hex(4)}"
    request = Request(f"/{slug}/", user=user)
    return request.with_call("page", slug=slug, content=content, tags=watched, keep=keep)


def content_and_tag(written: str) -> tuple[str, str]:
    """From a tag, a shortcode with attributes, or a block's markup."""
    content = written.strip()
    if block := re.match(r"<!--\s*wp:([\w/-]+)", content):
        return content, block[1] if "/" in block[1] else f"core/{block[1]}"
    if "[" not in content:
        content = f"[{content}]"
    return content, re.split(r"[\s/\]]", content.partition("[")[2].lstrip())[0]


async def _tell_from_the_theme(step: Step, scenario: Scenario, page: Page, own: str) -> None:
    """What is expected and not in the shortcode's own output may be on any page."""
    selector, text = scenario.css_selector, plain(scenario.expected_text or "")
    if not (selector or text) or any(text in one for one in texts_of(own, selector or "body")):
        return
    found = texts_of(page.text, selector or "body")
    if not any(text in one for one in found):
        return
    empty = page_holding("", scenario.acting_user, [])
    bare = await Step(step.session, without_plugin=True).request(empty)
    theirs = texts_of(bare.text, selector or "body")
    if selector and (found == theirs or not own.strip()) and len(found) <= len(theirs):
        shown = repr(own[:200]) if own.strip() else "nothing"
        step.fail(
            f"Expected {selector!r} from the shortcode; only the theme has it. It gave {shown}."
        )
    elif text and any(text in one for one in theirs):
        advice = (
            "Add a selector for the shortcode's own markup, or expect words that only it prints."
        )
        step.warn_of_weakness(f"only the theme shows {text!r}.", advice)


async def render_shortcode(step: Step, scenario: Scenario) -> Output:
    content, tag = content_and_tag(scenario.subject or "")
    step.result.command = content
    # A captured link may lead back to the page.
    keep = bool(scenario.capture) or step.session.keeps_pages
    watched = [tag, *re.findall(r"<!--\s*wp:([\w-]+/[\w-]+)", content)]
    page = await step.request(page_holding(content, scenario.acting_user, watched, keep=keep))
    step.show(page)
    output = page_output(page)
    rendered = [one for one in (await step.records()).of(Rendered) if one.tag == tag]
    if rendered:
        step.result.output = output.gist = rendered[-1].printed + rendered[-1].message
        await _tell_from_the_theme(step, scenario, page, output.gist)
    elif not (await step.records()).has_crash and scenario.assertions.status_code in (None, 200):
        registered = (page.reply(Shortcodes) or Shortcodes(shortcodes=[])).shortcodes
        if tag in registered:
            step.fail(f"Expected a page that shows [{tag}]; got {page.url} without it.")
        else:
            step.fail(f"Expected the shortcode [{tag}]; registered are: {', '.join(registered)}.")
    check_status(step, scenario, page)
    return output
