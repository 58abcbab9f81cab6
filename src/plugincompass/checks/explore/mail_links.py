"""The links in a mail that the plugin sent."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import ITS_ADDRESS, Action, Basis, Journey, scenario
from plugincompass.checks.explore.content import Content
from plugincompass.checks.explore.forms import Refill
from plugincompass.checks.explore.links import Link
from plugincompass.checks.explore.plans import follow_up
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.parsing import quoted_for_css
from plugincompass.checks.registry import check
from plugincompass.checks.rules.locating import code_of
from plugincompass.checks.rules.mail_link_failed import CHECK, reads_awaiting_a_page
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, ScenarioData
from plugincompass.findings.records import Mail
from plugincompass.source.call_graph import function_around, reachable

_MOST_LINKS = 4


@check(CHECK, "behaviour", builds_on=("forms",))
@follow_up
def mail_links(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """Follows each link to the site in the mail that a form or a request sent."""
    action, trace, url = visit.action, visit.trace, visit.trace.blame.site.url
    is_plain = action.change in (None, Refill("secret")) and action.basis is Basis.OFFERED
    if action.doubt or not (is_plain and trace.is_sound):
        return
    for mail in trace.records.of(Mail):
        for found in re.findall(rf"{re.escape(url)}(/[^\s\"'<>]*[\w/=])", mail.text)[:_MOST_LINKS]:
            address = html.unescape(found)
            parts = _fixed_parts(address, site)
            if address.startswith("/wp-content/") or not site.is_new(
                "mail link", action.label, *parts
            ):
                continue
            is_html = f'href="{url}{found}' in mail.text.replace("'", '"')
            following = Action(
                f"link to {parts[0]} in the mail of the {action.label}",
                "link",
                CHECK,
                scenario("endpoint", _reader(address, action.user), url="{mail_link}"),
                Basis.OFFERED,
                action.callback,
                continues=True,
                takes={"mail_link": _finding(parts, is_html=is_html)},
            )
            yield (*visit.journey, following)


@follow_up
def link_on_its_page(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """A link leads to the front page until the owner has made a page for the shortcode that reads it."""
    action, trace = visit.action, visit.trace
    if "mail_link" not in action.takes or action.change or action.user == ADMINISTRATOR:
        return
    if not (trace.is_sound and (reads := reads_awaiting_a_page(trace))):
        return
    names = {key: f"mail_value_{number}" for number, (key, _) in enumerate(trace.sent)}
    takes = {
        name: {"from": "mail", "regex": rf"""[?&;]{re.escape(key)}=([^\s&#"'<>]*[\w=])"""}
        for key, name in names.items()
    }
    data = {key: f"{{{name}}}" for key, name in names.items()}
    for shortcode in visit.state.survey.front.shortcodes:
        start = code_of(site.source, shortcode)
        code = {one.node for one in reachable(site.source, start)} if start else set()
        if any(function_around(read).node in code for read in reads):
            placing = Content(shortcode, shortcode, site.source).action()
            opening = Action(
                f"{action.label} on the {placing.label}",
                "link",
                CHECK,
                scenario("endpoint", action.user, url="{page}", method="GET", data=data),
                callback=shortcode,
                continues=True,
                takes=ITS_ADDRESS,
            )
            yield (*visit.journey[:-1], replace(placing, continues=True, takes=takes), opening)


def _reader(address: str, sender: str) -> str:
    if address.startswith("/wp-admin/") and not re.search("admin-(post|ajax)", address):
        return ADMINISTRATOR
    return ANONYMOUS if sender == ADMINISTRATOR else sender


def _fixed_parts(address: str, site: SiteMap) -> list[str]:
    """Its start, up to a value or a number, and the values that the plugin spells out."""
    values = Link(address).constants.items()
    named = (f"{key}={value}" for key, value in values if site.is_in_source(value))
    return [re.split(r"(?<==)|(?<=/)(?=\w*\d|\w{16})", address)[0], *named]


def _finding(parts: list[str], *, is_html: bool) -> ScenarioData:
    if is_html:
        selector = "a" + "".join(f"[href*={quoted_for_css(part)}]" for part in parts)
        return {"from": "mail", "selector": selector, "attribute": "href"}
    holding = "".join(rf"(?=\S*{re.escape(part)})" for part in parts)
    return {"from": "mail", "regex": rf"""{holding}https?://[^\s"'<>]*[\w/=]"""}
