"""A form or call is sent again, with the signs in its texts that people type."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from plugincompass.checks.actions.action import Action, Change, page_of
from plugincompass.checks.explore.deeper import pages_showing
from plugincompass.checks.explore.forms import Refill
from plugincompass.checks.explore.plans import Steps, variation
from plugincompass.checks.explore.scripts import LAST_WAIT, clicks_before, exploring
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.request_texts import rewritten, texts_of_request
from plugincompass.checks.forms.sample_values import OUR_WORDS
from plugincompass.checks.registry import check
from plugincompass.checks.rules.saved_values import Reopening
from plugincompass.checks.rules.text_changed import (
    TYPED,
    WORD,
    Typing,
    stored_with_slash,
    text_changed,
    unslashing_in,
)
from plugincompass.checks.variations.showing import showing, words_in
from plugincompass.checks.variations.uses import USING_CHECKS, is_use, subject_of
from plugincompass.findings.records import Mail

_CHECK = "typed-text"
_WITH_EMOJI = f"{WORD} \N{GRINNING FACE}"
_MOST_PAGES = 12
_CORE_TABLES = ("options", "posts", "comments", "terms", "users", "meta")
_SENTENCE = re.compile(r"[^\W\d]+ [^\W\d]+ [^\W\d]+")
# From a field's text and ours, it makes what is sent.
Put = Callable[[str, str], str]


@check(_CHECK, "behaviour", builds_on=USING_CHECKS)
@variation
def typed_text(visit: Visit, site: SiteMap) -> Iterator[Steps]:
    """Types quotes, a backslash, an accent and an emoji, and reads them back in pages, fields and mail."""
    action, trace = visit.action, visit.trace
    has_effect = bool(trace.records.of(Mail) or trace.own_writes)
    # WordPress stores a setting itself, after the plugin has cleaned it.
    has_effect = has_effect or bool(trace.writes and unslashing_in(trace))
    if not (is_use(visit) and has_effect):
        return
    if words_in(action) and site.is_new("typed", subject_of(action)):
        yield _typing(visit, site, _in_place_of_ours)
    # Apart, since the plugin may refuse a changed template, and with it the other fields.
    has_sentences = any(map(_SENTENCE.search, texts_of_request(action.scenario).values()))
    if has_sentences and action.exchange and site.is_new("typed after", subject_of(action)):
        yield _typing(visit, site, _after_the_plugins)


def _in_place_of_ours(old: str, text: str) -> str:
    return text if OUR_WORDS.fullmatch(old) else old


def _after_the_plugins(old: str, text: str) -> str:
    """For a text that it proposes, such as a mail's, which was left as it stood."""
    return f"{old} {text}" if _SENTENCE.search(old) else old


def _with_text(action: Action, put: Put, text: str, change: Change, detail: str) -> Action:
    written = rewritten(action.scenario, lambda _, old: put(old, text))
    return replace(
        action, scenario=written, alternatives=(), check=_CHECK, change=change, detail=detail
    )


def _has_come_back(visit: Visit, site: SiteMap) -> bool:
    """Whether its page showed our words when it was opened again."""
    pages = (
        other.trace.page.text
        for other in site.visits
        if isinstance(change := other.action.change, Reopening) and change.saving is visit.action
    )
    return any(word in page for page in pages for word in words_in(visit.action))


def _typing(visit: Visit, site: SiteMap, put: Put) -> Steps:
    typing = _with_text(visit.action, put, TYPED, Typing(), " with an apostrophe")
    sent = yield (*visit.journey[:-1], typing)
    holding = [write for write in sent.trace.writes if WORD in write.query]
    # A table of its own may have a character set that lacks them.
    if any(not write.table.endswith(_CORE_TABLES) for write in holding):
        emoji = _with_text(visit.action, put, _WITH_EMOJI, Refill("emoji"), " with an emoji")
        yield (*visit.journey[:-1], emoji)
    if not holding or any(text_changed(sent.trace)):
        return
    # A plugin may store the slash, and strip it wherever it shows the text.
    has_slash = bool(stored_with_slash(sent.trace))
    ways = [page_of(visit.leg)] * (len(visit.leg) > 1)
    ways += pages_showing([visit], site) if has_slash else ()
    pages = (one for one in showing(visit, sent, site) if one[-1].kind != "call")
    has_come_back = _has_come_back(visit, site)
    looks = [((*sent.journey, *way), has_come_back and not at) for at, way in enumerate(ways)]
    looks[1:1] = ((one, True) for one in islice(pages, _MOST_PAGES if has_slash else 3))
    for (*before, page), was_shown in looks[:_MOST_PAGES]:
        change = Typing(typing, was_shown)
        looking = replace(page, check=_CHECK, change=change, detail=" after it")
        seen = yield (*before, looking)
        name = seen.leg[0].label
        clicks = clicks_before(visit) if name == visit.leg[0].label else []
        is_fetched = clicks or site.is_known("fetches", name) or WORD in seen.trace.page.text
        if has_slash and is_fetched and site.is_known("scripted", name):
            look = exploring(seen).with_keys(actions=[*clicks, LAST_WAIT] if clicks else None)
            look = replace(look, explores=False, check=_CHECK, change=Typing(typing))
            seen = seen if any(text_changed(seen.trace)) else (yield (*seen.journey, look))
        if any(text_changed(seen.trace)):
            return
