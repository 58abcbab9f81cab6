"""A record of the plugin's own is saved as a draft, and visitors look and search for it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from plugincompass.checks.actions.action import Action, Journey
from plugincompass.checks.explore.forms import Refill
from plugincompass.checks.explore.plans import Steps, variation
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.parsing import forms_in
from plugincompass.checks.forms.request_texts import texts_of_request, with_texts
from plugincompass.checks.rules.private_content_shown import HiddenPosts
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS
from plugincompass.checks.variations.privacy import searching_for_all
from plugincompass.checks.variations.showing import showing, words_in
from plugincompass.checks.variations.uses import is_handled_by_core, is_use, subject_of

# WordPress's own name for what is not published.
_DRAFT = "draft"
_MOST_LOOKS = 6


@variation
def own_drafts(visit: Visit, site: SiteMap) -> Iterator[Steps]:
    action = visit.action
    is_own = is_use(visit) and action.user == ADMINISTRATOR and not is_handled_by_core(visit)
    is_new_row = any(w.verb == "insert" and w.table != "options" for w in visit.trace.own_writes)
    if (
        is_own
        and is_new_row
        and (draft := _as_draft(visit))
        and site.is_new("draft", subject_of(action))
    ):
        yield _looking(visit, draft, site)


def _as_draft(visit: Visit) -> Action | None:
    """If its page offers that choice. A script may send the field under another name."""
    action, earlier = visit.action, [*visit.trace.history][1:]
    page = next((one.page for one in earlier if one.action.kind not in ("call", "form")), None)
    for form in forms_in(page.text, page.url) if page else ():
        for name, controls in form.fields.items():
            choices = {value for control in controls for value in control.options}
            if _DRAFT in choices and action.form and name in action.form.names:
                return action.with_keys(fields=action.scenario.get("fields", {}) | {name: _DRAFT})
            texts = texts_of_request(action.scenario) if _DRAFT in choices else {}
            if changed := {key: _DRAFT for key, text in texts.items() if text and text in choices}:
                return replace(action, scenario=with_texts(action.scenario, changed))
    return None


def _looking(visit: Visit, draft: Action, site: SiteMap) -> Steps:
    screens = (one.trace for one in site.pages() if one.is_admin)
    ran = frozenset(line for one in screens for line in one.coverage.function_lines(one.records))
    hidden = HiddenPosts(dict.fromkeys(words_in(draft), "a draft"), ran)
    saved = yield (
        *visit.journey[:-1],
        replace(draft, change=Refill("choice"), detail=" as a draft"),
    )
    looks = (journey for journey in showing(visit, saved, site) if journey[-1].user == ANONYMOUS)
    for *before, look in (*islice(looks, _MOST_LOOKS), *_searches(saved, site)):
        yield (*before, replace(look, check="privacy", change=hidden, detail=" with a draft"))


def _searches(saved: Visit, site: SiteMap) -> list[Journey]:
    """Each form or call into which a visitor types, and which stores nothing."""
    found: dict[str, Journey] = {}
    for visit in filter(is_use, site.visits):
        action, written = visit.action, searching_for_all(visit.action.scenario)
        is_search = action.user == ANONYMOUS and not visit.trace.writes
        if is_search and visit.state.is_fresh and written != action.scenario:
            search = replace(action, scenario=written, alternatives=())
            found.setdefault(action.label, (*saved.journey, *visit.way[:-1], search))
    return [*found.values()][:_MOST_LOOKS]
