"""What a visitor sent in often shows only once an administrator has approved it."""

from collections.abc import Iterator

from plugincompass.checks.actions.action import Journey
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.forms.request_texts import texts_of_request
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS

_MOST_DECISIONS = 4
_MOST_PAGES = 5


def after_decisions(site: SiteMap) -> Iterator[State]:
    """After each action on a row, the visitors' pages that run most of the plugin's code."""
    decisions: dict[str, Visit] = {}
    for visit in filter(_is_decision, site.visits):
        decisions.setdefault(visit.action.label, visit)
    for label, visit in [*decisions.items()][:_MOST_DECISIONS]:
        pages = _public_pages(visit.state, site)
        yield State(visit.journey, visit.state.survey, f" after the {label}", pages)


def _is_decision(visit: Visit) -> bool:
    """With no text of their own, an administrator changed a row of a site that visitors wrote to."""
    action, records = visit.action, visit.state.records
    tables = {"posts" if record.is_post else record.kind for record in records}
    return (
        action.user == ADMINISTRATOR
        and action.kind in ("link", "form", "call")
        and visit.trace.is_sound
        and any(w.verb == "update" and w.table in tables for w in visit.trace.own_writes)
        and not any(map(TOKEN.search, texts_of_request(action.scenario).values()))
        and any(a.kind in ("form", "call") and a.user != ADMINISTRATOR for a in visit.state.journey)
    )


def _public_pages(state: State, site: SiteMap) -> tuple[Journey, ...]:
    pages: dict[str, Visit] = {}
    for visit in sorted(site.pages(state), key=lambda visit: -len(visit.trace.blocks)):
        if visit.action.user == ANONYMOUS and visit.action.check != "front-pages":
            pages.setdefault(visit.action.label, visit)
    return tuple(visit.way for visit in pages.values() if not visit.action.asks)[:_MOST_PAGES]
