"""A page is opened with each value that its code compares a parameter or a header with."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from plugincompass.checks.actions.action import ANY_ANSWER, ITS_ADDRESS, Basis, Journey, scenario
from plugincompass.checks.explore.links import is_own_page
from plugincompass.checks.explore.plans import Steps, variation
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS
from plugincompass.source.inputs import Input

# These choose the screen, the site or the form of the answer, and so are not ours to change.
NOT_VARIED = {"page", "post_type", "taxonomy", "host", "cookie", "x-forwarded-proto"}
_MOST_CHOICES = 6


def opened_with(page: Visit, **keys: Any) -> Journey:
    """The journey that opens the page again, with these keys in its scenario."""
    action, keys = page.action, {"method": "GET", "assertions": ANY_ANSWER, **keys}
    if action.kind != "content":
        return (*page.journey[:-1], action.with_keys(**keys))
    opening = scenario("endpoint", action.user, url="{page}", **keys)
    return (*page.journey, replace(action, scenario=opening, continues=True, takes=ITS_ADDRESS))


@variation
def page_inputs(visit: Visit, site: SiteMap) -> Iterator[Steps]:
    action, is_own = visit.action, is_own_page(visit)
    is_worth_it = is_own or visit.trace.url == "/hello-world/"
    if not (visit.is_page and is_worth_it and action.user in (ANONYMOUS, ADMINISTRATOR)):
        return
    for read in site.inputs_read(visit, with_templates=is_own):
        if read.choices and read.name not in NOT_VARIED and read.carrier not in ("body", "file"):
            yield _with_each_choice(visit, site, read)


def _with_each_choice(visit: Visit, site: SiteMap, read: Input) -> Steps:
    for choice in read.choices[:_MOST_CHOICES]:
        is_offered = site.is_known("said by a link", read.name, choice)
        if is_offered or not site.is_new("input", read.name, choice, visit.is_admin):
            continue
        part = "headers" if read.carrier == "header" else "data"
        *before, last = opened_with(visit, **{part: {read.name: choice}})
        # No page offered it, so it may lack what else a real one has.
        guess = replace(last, kind="other", basis=Basis.GUESSED, trust={})
        yield (*before, replace(guess, detail=f" with {read.name}={choice}"))
