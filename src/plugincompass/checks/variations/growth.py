"""Pages are opened with more data, and what visitors add to an option is added many times."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from plugincompass.checks.actions.action import Action, scenario
from plugincompass.checks.explore.plans import Steps, trial
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.forms.request_texts import rewritten
from plugincompass.checks.forms.sample_values import TOKEN, token_for
from plugincompass.checks.rules.conditions import Condition
from plugincompass.checks.rules.growth import (
    LongerOption,
    MoreRows,
    OtherInput,
    reads_all,
    reads_of,
    sizes_of,
)
from plugincompass.checks.site.request import ADMINISTRATOR, AJAX_URL
from plugincompass.checks.variations.replaying import changed, plain_visits

_CHECK = "growth"
_SOME, _MANY = 40, 1200
_MOST_PAGES = 12


@trial(_CHECK, "performance")
def growth(site: SiteMap) -> Iterator[Steps]:
    """Compares queries, memory and autoloaded bytes at two sizes of data."""
    visits = plain_visits(site)
    lists: dict[object, Visit] = {}
    # The state with most data comes first, and serves each line that reads a list.
    for visit in sorted(visits, key=lambda visit: -len(visit.state.records)):
        reads, action = reads_of(visit.trace), visit.action
        is_column = action.may_add_fields and "/edit.php" in visit.trace.url
        lines = frozenset(read.frame for read in reads if read.is_list or is_column)
        is_look = visit.is_page or (action.kind == "call" and not visit.trace.writes)
        if lines and is_look and len(visit.way) == 1:
            lists.setdefault((lines, action.kind), visit)
    if lists and site.is_sqlite:
        site.leave_out(_CHECK, "a site with many rows", "They are copied with MySQL's own SQL.")
    for visit in [*lists.values()][: 0 if site.is_sqlite else _MOST_PAGES]:
        yield _with_more_rows(visit, site)
    for visit in visits:
        for name, size in sizes_of(visit.trace).items():
            is_kept = size.is_autoloaded and name not in ("cron", "rewrite_rules")
            # An administrator's list stays short, but an option with an id in its name is one of many.
            is_often = visit.action.user != ADMINISTRATOR or re.search(r"_\d+$", name)
            if is_kept and is_often and site.is_new(_CHECK, re.sub(r"\d+", "", name)):
                yield _adding_to(name, visit)


def _asking(label: str, call: str, **arguments: Any) -> Action:
    sending = scenario("endpoint", url=AJAX_URL, json=arguments)
    return Action(label, "other", _CHECK, sending, asks=call)


def _more_rows(state: State, count: int) -> Action:
    types = ["post", "page", *(kind.name for kind in state.survey.front.post_types)]
    tables = sorted({record.kind for record in state.records if not record.is_post})
    what = {"post_types": types, "tables": tables, "for_new_users": count > _SOME}
    return _asking(f"{count} more rows", "more-rows", count=count, **what)


def _with_more_rows(visit: Visit, site: SiteMap) -> Steps:
    for count in (_SOME, _MANY):
        journey = visit.state.then(_more_rows(visit.state, count), *visit.way)
        change = MoreRows(visit.trace, count=count)
        trace = (yield changed(journey, _CHECK, f" with {count} more rows", change=change)).trace
        # So many rows are slow to make, and one finding is enough to send the author there.
        is_told = any(fault.check == _CHECK for fault in site.log.findings)
        if is_told or not (reads_all(trace, count) and site.is_new(_CHECK, _MANY)):
            return


def _adding_to(name: str, visit: Visit) -> Steps:
    journey, sizes, leg = visit.journey, [sizes_of(visit.trace)[name].bytes], visit.leg
    for number in (2, 3):
        journey = changed((*journey, *_varied(leg, number)), _CHECK, " again", change=Condition())
        size = sizes_of((yield journey).trace).get(name)
        if not size:
            again = (*journey, *_varied(leg, number + 1))
            yield changed(again, _CHECK, " once more", change=OtherInput())
        if not size or size.bytes <= sizes[-1]:
            return
        sizes.append(size.bytes)
    longer = _asking(f"a longer {name}", "longer-option", name=name)
    change = LongerOption(visit.trace, name=name)
    yield changed((*journey, longer, *_varied(leg, 4)), _CHECK, " once more", change=change)


def _varied(leg: tuple[Action, ...], number: int) -> tuple[Action, ...]:
    """A list may take each address or word only once."""
    *before, last = leg
    written = rewritten(last.scenario, lambda _, text: TOKEN.sub(token_for(f"{number}"), text))
    url = written.get("url", "")
    if "?s=" in url or (last.kind == "other" and url.endswith("/")):
        written |= {"url": f"{url.rstrip('/')}{number}"}
    return (*before, replace(last, scenario=written))
