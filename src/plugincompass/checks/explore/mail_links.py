"""The links in a mail that the plugin sent."""

import html
import re
from collections.abc import Iterator

from plugincompass.checks.actions.action import Action, Basis, Journey, scenario
from plugincompass.checks.explore.links import Link
from plugincompass.checks.explore.plans import follow_up
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.parsing import quoted_for_css
from plugincompass.checks.registry import check
from plugincompass.checks.rules.mail_link_failed import CHECK
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, ScenarioData
from plugincompass.findings.records import Mail

_MOST_LINKS = 4


@check(CHECK, "behaviour", builds_on=("forms",))
@follow_up
def mail_links(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """Follows each link to the site in the mail that a form or a request sent."""
    action, trace, url = visit.action, visit.trace, visit.trace.blame.site.url
    if action.change or action.doubt or action.basis is not Basis.OFFERED or not trace.is_sound:
        return
    for mail in trace.records.of(Mail):
        for found in re.findall(rf"{re.escape(url)}(/[^\s\"'<>]*[\w/=])", mail.text)[:_MOST_LINKS]:
            link = Link(html.unescape(found))
            is_admins = link.url.startswith("/wp-admin/") and not re.search(
                "admin-(post|ajax)", link.url
            )
            if not link.url.startswith("/wp-content/") and site.is_new(
                "mail link", action.label, link.shape[1], _start(link)
            ):
                user = (
                    ADMINISTRATOR
                    if is_admins
                    else ANONYMOUS
                    if action.user == ADMINISTRATOR
                    else action.user
                )
                yield (
                    *visit.journey,
                    Action(
                        f"link to {_start(link)} in the mail of the {action.label}",
                        "link",
                        CHECK,
                        scenario("endpoint", user, url="{mail_link}"),
                        Basis.OFFERED,
                        action.callback,
                        continues=True,
                        takes={
                            "mail_link": _finding(
                                link, is_html=f'href="{url}{found}' in mail.text.replace("'", '"')
                            )
                        },
                    ),
                )


def _start(link: Link) -> str:
    """Up to its first value or number, which may differ from site to site."""
    return re.split(r"(?<==)|(?<=/)(?=\w*\d)", link.url)[0]


def _finding(link: Link, *, is_html: bool) -> ScenarioData:
    parts = [_start(link), *(f"{key}={value}" for key, value in link.constants.items())]
    if is_html:
        selector = "a" + "".join(f"[href*={quoted_for_css(part)}]" for part in parts)
        return {"from": "mail", "selector": selector, "attribute": "href"}
    holding = "".join(rf"(?=\S*{re.escape(part)})" for part in parts)
    return {"from": "mail", "regex": rf"""{holding}https?://[^\s"'<>]*[\w/=]"""}
