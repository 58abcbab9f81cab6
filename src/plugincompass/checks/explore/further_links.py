"""Links that look like ones which were followed, and may lead elsewhere."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from plugincompass.checks.actions.action import Change, Journey
from plugincompass.checks.explore.links import Link, is_own_page, links_on, own_links
from plugincompass.checks.explore.own_records import record_made_by
from plugincompass.checks.explore.plans import follow_up
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.ownership import is_site_specific
from plugincompass.checks.forms.sample_values import TOKEN

_MOST_OF_AN_ANSWER = 3


@dataclass(frozen=True)
class AnotherRow(Change):
    """The page of one row is explored, and that of any other only opened."""


@follow_up
def links_of_answers(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """Those that are new after a save, or name the row. A new row's are followed once there is data."""
    action, trace = visit.action, visit.trace
    is_shown = trace.is_sound and trace.page.status == 200 and trace.page.is_html
    is_saved = action.form and not (action.change or action.doubt) and trace.writes
    if not (is_saved and is_shown and trace.previous and is_own_page(visit)):
        return
    earlier = {link.url for link in links_on(trace.previous)}
    made, start = record_made_by(trace, visit.state.survey), Link(trace.previous.url)
    # An id outlasts an edit, and a name may not.
    names = {v for v in start.query.values() if not (v.isdigit() or site.is_in_source(v))}
    names = {name for name in names if not is_site_specific(name)}

    def is_due(link: Link) -> bool:
        values = set(link.query.values())
        is_new = link.url not in earlier and not any(map(is_site_specific, values))
        return bool(names & values) or (is_new and not (made and str(made.id) in values))

    for link in [*filter(is_due, own_links(visit))][:_MOST_OF_AN_ANSWER]:
        if site.is_new("link of an answer", link.shape, start.shape):
            is_of_a_row = link.names_a_row or TOKEN.search(link.url) or names
            change = AnotherRow() if is_of_a_row else None
            yield (
                *visit.journey,
                replace(link.action(visit), change=change, detail=" after a save"),
            )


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
        yield (*page.journey, replace(last, change=AnotherRow(), detail=" in the last row"))
