"""Where a record was shown, so that a variation of that record can be looked at there."""

from collections.abc import Iterator

from plugincompass.checks.actions.action import Action, Journey, key_of_journey
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.request_texts import texts_of_request
from plugincompass.checks.forms.sample_values import OUR_WORDS


def words_in(action: Action) -> list[str]:
    return [
        text for text in texts_of_request(action.scenario).values() if OUR_WORDS.fullmatch(text)
    ]


def showing(record: Visit, other: Action, site: SiteMap) -> Iterator[Journey]:
    """One for each page or call that showed its words, with `other` in place of what made it."""
    words, key, seen = words_in(record.action), record.action.key, set()
    for visit in [*site.visits]:
        action, text = visit.action, visit.trace.page.text
        is_a_look = visit.is_page or (
            action.kind == "call" and not (action.change or visit.trace.writes)
        )
        if not is_a_look or (action.label, action.user) in seen or "orderby" in visit.trace.url:
            continue
        if any(word in text for word in words) and key in key_of_journey(visit.state.journey):
            seen.add((action.label, action.user))
            yield tuple(other if one.key == key else one for one in visit.journey)
