"""What stored a record is done again: with other words, and as another visitor or member."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from plugincompass.checks.actions.action import Action, Journey, as_user, page_of
from plugincompass.checks.explore.content_types import SAMPLE_TITLE
from plugincompass.checks.explore.deeper import is_record
from plugincompass.checks.explore.plans import Steps, follow_up
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.request_texts import texts_of_request
from plugincompass.checks.forms.sample_values import TOKEN, sample_of, token_for
from plugincompass.checks.registry import check
from plugincompass.checks.rules.second_use_failed import Again
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, second
from plugincompass.checks.variations.uses import subject_of

_CHECK = "second-use"
# These read the visitor's address in a way that the probe cannot change.
_READS_REAL_ADDRESS = ("INPUT_SERVER", "getenv")


@check(_CHECK, "behaviour", builds_on=("forms",))
@follow_up
def second_use(visit: Visit, site: SiteMap) -> Iterator[Steps]:
    """Makes each record a second time, as another visitor or member, and lists both."""
    action = visit.action
    is_offered = action.kind == "form" or action.exchange or action.check == "content-types"
    is_new_row = any(write.verb == "insert" for write in visit.trace.writes)
    is_due = is_offered and is_new_row and not action.change and is_record(visit)
    if is_due and _may_differ(visit, site) and site.is_new("second use", subject_of(action)):
        yield _again(visit)


def _may_differ(visit: Visit, site: SiteMap) -> bool:
    """Not if it names its sender by something that a script made up, or that we cannot change."""
    if visit.action.user == ADMINISTRATOR:
        return True
    texts = texts_of_request(visit.action.scenario).items() if visit.action.exchange else ()
    page = next(one for one in visit.trace.history if one.action.kind != "call").page.text
    is_made_up = any(
        len(text) > 10 and name != "action" and not TOKEN.search(text) and text not in page
        for name, text in texts
        if any(map(str.isalpha, text)) and any(map(str.isdigit, text))
    )
    source = site.source
    return not (
        is_made_up or (source.find_text("REMOTE_ADDR") and source.find_text(*_READS_REAL_ADDRESS))
    )


def _again(visit: Visit) -> Steps:
    user = visit.action.user
    way: Journey = tuple(map(_with_other_words, visit.way))
    if user in (ANONYMOUS, "subscriber") and visit.action.kind != "other":
        way = as_user(tuple(map(_with_other_words, visit.leg)), second(user))
    for *before, last in (way, page_of(way)):
        last = replace(last, check=_CHECK, change=Again(visit.trace, way), detail=" a second time")
        # The page may not even offer the form to a second visitor.
        if not ((yield (*visit.journey, *before, last)).trace.obstacle and way[-1].user != user):
            return


def _with_other_words(action: Action) -> Action:
    text = TOKEN.sub(lambda word: token_for(word[0]), json.dumps(action.scenario))
    # An offer that begins in a month cannot be used yet, so the second has begun.
    if action.user == ADMINISTRATOR:
        text = text.replace(sample_of("date", "start"), str(date.today() - timedelta(days=2)))
    written = json.loads(text.replace(SAMPLE_TITLE, f"Second {SAMPLE_TITLE.lower()}"))
    return replace(action, scenario=written, alternatives=())
