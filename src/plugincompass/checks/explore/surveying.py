"""Asking WordPress what the plugin has registered, in each kind of request."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from plugincompass.checks.actions.action import Journey, Kind, opening
from plugincompass.checks.explore.admin_menu import plugin_page_links, slug_of
from plugincompass.checks.explore.site_map import State, Visit
from plugincompass.checks.inventory import Inventory, Survey
from plugincompass.checks.site.request import ADMINISTRATOR, DASHBOARD, EMPTY_AJAX

# In place of a check's id, for the steps that every audit takes.
SURVEY = "preparation"


def asking(state: State) -> Iterator[Journey]:
    kind: Kind = "core page" if state.is_fresh else "page"
    dashboard = opening("dashboard", kind, SURVEY, DASHBOARD.url, ADMINISTRATOR)
    actions = [
        opening("front page", kind, SURVEY, "/"),
        dashboard,
        opening("admin-ajax", "other", SURVEY, EMPTY_AJAX.url, ADMINISTRATOR),
        opening("REST API", "other", SURVEY, "/wp-json/wp/v2/types"),
        *[replace(dashboard, without_plugin=True)] * state.is_fresh,
    ]
    return (state.then(replace(action, asks="inventory")) for action in actions)


def survey_from(visits: Sequence[Visit | None], earlier: Survey) -> Survey:
    """From the visits of `asking`. What a request did not tell stays as it was."""
    known = (*earlier.views, earlier.without_plugin)
    told = [visit.trace.page.reply(Inventory) if visit else None for visit in (*visits, None)[:5]]
    front, admin, ajax, rest, bare = (new or old for new, old in zip(told, known, strict=True))
    links = _menu_of(visits[1])
    if len(visits) == len(known):
        links = [link for link in links if link not in _menu_of(visits[-1])]
    else:
        slugs = {page.hook for page in admin.admin_pages}
        links = [link for link in links if slug_of(link) in slugs or link in earlier.own_menu_links]
    return Survey(front, admin, ajax, rest, bare, links)


def _menu_of(visit: Visit | None) -> list[str]:
    return plugin_page_links(visit.trace.page, visit.trace.blame.site.url) if visit else []
