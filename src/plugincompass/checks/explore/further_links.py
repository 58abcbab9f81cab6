"""Links that look like ones which were followed, and may lead elsewhere."""

from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import Journey
from plugincompass.checks.explore.links import Link, is_own_page, links_on, own_links
from plugincompass.checks.explore.plans import follow_up
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.ownership import is_site_specific

_MOST_OF_AN_ANSWER = 3


@follow_up
def links_of_answers(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """Those that are new after a save. The new row's own are followed once there is data."""
    action, trace = visit.action, visit.trace
    is_shown = trace.is_sound and trace.page.status == 200 and trace.page.is_html
    is_saved = action.form and not (action.change or action.doubt) and trace.writes
    if not (is_saved and is_shown and trace.previous and is_own_page(visit)):
        return
    earlier = {link.url for link in links_on(trace.previous)}
    rows = {str(write.id) for write in trace.writes if write.id}
    new = [
        link
        for link in own_links(visit)
        if link.url not in earlier and rows.isdisjoint(link.query.values())
        if not any(map(is_site_specific, link.query.values()))
    ]
    for link in new[:_MOST_OF_AN_ANSWER]:
        if site.is_new("link of an answer", link.shape, "0" in link.query.values()):
            yield (*visit.journey, replace(link.action(visit), detail=" after a save"))


@follow_up
def last_rows(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """The oldest row is the one to which others belong, and a list may end with it."""
    action, page, followed = visit.action, visit.origin, Link(visit.trace.url)
    is_of_a_row = action.kind == "link" and followed.names_a_row and visit.state.records
    if not (is_of_a_row and page and page.is_page) or action.change or action.detail:
        return
    alike = [link for link in links_on(page.trace) if link.shape == followed.shape]
    is_due = alike and alike[-1].url != followed.url and site.has_more_to_reach(action.callback)
    if is_due and site.is_new("last row", followed.shape):
        last = replace(alike[-1], keeps_ids=True).action(page)
        yield (*page.journey, replace(last, detail=" in the last row"))
