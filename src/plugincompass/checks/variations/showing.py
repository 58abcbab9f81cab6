"""Where a record was shown, so that a variation of that record can be looked at there."""

import re
from collections.abc import Iterator

from plugincompass.checks.actions.action import Action, Journey, key_of_journey
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.explore.own_records import record_made_by
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.explore.surroundings import before_records
from plugincompass.checks.forms.request_texts import texts_of_request
from plugincompass.checks.forms.sample_values import OUR_WORDS


def words_in(action: Action) -> list[str]:
    return [
        text for text in texts_of_request(action.scenario).values() if OUR_WORDS.fullmatch(text)
    ]


def showing(record: Visit, other: Visit, site: SiteMap) -> Iterator[Journey]:
    """After `other`, each page or call that showed the words of `record`, given the other's id."""
    words, key, seen = words_in(record.action), record.action.key, set()
    new = _id_made(other.trace, record)
    for visit in [*site.visits]:
        action, text = visit.action, visit.trace.page.text
        is_read = action.kind == "call" and not (action.change or visit.trace.writes)
        if (
            not (visit.is_page or is_read)
            or (action.label, action.user) in seen
            or "orderby" in visit.trace.url
        ):
            continue
        # Where we put the words ourselves, as in a search, they say nothing of the record.
        if any(word in one.key for one in visit.way for word in words):
            continue
        if any(word in text for word in words) and key in key_of_journey(visit.state.journey):
            seen.add((action.label, action.user))
            making = next(one for one in visit.trace.history if one.action.key == key)
            old = _id_made(making, record)
            way = (_with_id(one, old, new) for one in visit.way)
            yield (*other.journey, *before_records(record.state.survey), *way)


def _id_made(trace: Trace, record: Visit) -> int:
    """A post is added a few steps before its editor saves it."""
    steps = [*trace.history][: len(record.way) + 2]
    made = (record_made_by(one, record.state.survey) for one in steps)
    return next((one.id for one in made if one), 0)


def _with_id(action: Action, old: int, new: int) -> Action:
    if not (old and new):
        return action
    written = {
        key: re.sub(rf"""(?<=["=/ ]){old}(?=["}},/&]|$)""", str(new), action.scenario[key])
        for key in ("url", "shortcode")
        if key in action.scenario
    }
    return action.with_keys(**written)
