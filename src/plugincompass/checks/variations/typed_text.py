"""A form or call is sent again, with an apostrophe in its texts."""

import re
from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import Action, Journey
from plugincompass.checks.explore.deeper import pages_showing
from plugincompass.checks.explore.plans import Steps, variation
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.registry import check
from plugincompass.checks.rules.text_gains_slashes import (
    STORED_WITH_SLASH,
    TYPED,
    Typing,
    shows_slash,
)
from plugincompass.checks.variations.uses import USING_CHECKS, is_use, subject_of
from plugincompass.findings.records import Mail

_OUR_WORDS = re.compile(f"Sample {TOKEN.pattern}")
_MOST_PAGES = 12


@check("typed-text", "behaviour", builds_on=USING_CHECKS)
@variation
def typed_text(visit: Visit, site: SiteMap) -> Iterator[Steps]:
    """Types an apostrophe in each text, and looks for a gained backslash in pages, fields and mail."""
    action, trace = visit.action, visit.trace
    key = "fields" if action.kind == "form" else "data"
    given = action.scenario.get(key, {})
    typed = {name: TYPED for name, value in given.items() if _OUR_WORDS.fullmatch(str(value))}
    has_effect = bool(trace.own_writes) or bool(trace.records.of(Mail))
    if is_use(visit) and typed and has_effect and site.is_new("typed", subject_of(action)):
        typing = replace(action.with_keys(**{key: given | typed}), detail=" with an apostrophe")
        yield _looking_after(replace(typing, check="typed-text", change=Typing()), visit, site)


def _looking_after(typing: Action, visit: Visit, site: SiteMap) -> Steps:
    """A plugin may store the slash, and strip it wherever it shows the text."""
    sent = yield (*visit.journey[:-1], typing)
    is_stored = any(STORED_WITH_SLASH in write.query for write in sent.trace.own_writes)
    if not is_stored or shows_slash(sent.trace):
        return
    own: list[Journey] = [visit.leg[:-1]] * (len(visit.leg) > 1)
    for *way, page in [*own, *pages_showing([visit], site)][:_MOST_PAGES]:
        looking = replace(page, check="typed-text", change=Typing(typing), detail=" after it")
        if shows_slash((yield (*sent.journey, *way, looking)).trace):
            return
