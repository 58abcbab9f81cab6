"""A script's request that made a row, with its id left empty, is sent again with that id."""

import re
from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import Basis, Journey
from plugincompass.checks.explore.plans import variation
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.request_texts import texts_of_request, with_texts
from plugincompass.checks.variations.uses import subject_of


@variation
def editing(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    action, texts = visit.action, texts_of_request(visit.action.scenario)
    rows = [write.id for write in visit.trace.own_writes if write.id and write.table != "options"]
    empty = [
        name
        for name, text in texts.items()
        if text in ("", "0") and re.search(r"\bid\b|_id\b", name)
    ]
    if (
        action.exchange
        and not action.change
        and rows
        and len(empty) == 1
        and site.is_new("editing", subject_of(action))
    ):
        written = with_texts(action.scenario, {empty[0]: str(rows[0])})
        guess = replace(action, scenario=written, basis=Basis.GUESSED, exchange=None, takes={})
        yield (*visit.journey, replace(guess, alternatives=(), detail=" with its row's id"))
