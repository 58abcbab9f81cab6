"""A record of the plugin's own is saved as a draft, and visitors look where they saw it before."""

from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import Action, Journey, key_of_journey
from plugincompass.checks.explore.plans import Steps, variation
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.request_texts import texts_of_request, with_texts
from plugincompass.checks.forms.sample_values import OUR_WORDS
from plugincompass.checks.rules.private_content_shown import HiddenPosts
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS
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
    """If its page offers that choice."""
    action, page = (
        visit.action,
        next((t for t in visit.trace.history if t.page.is_html and t is not visit.trace), None),
    )
    choices = f"select[name]:has(option[value={_DRAFT}]), input[type=radio][name][value={_DRAFT}]"
    for name in (
        (str(node.attributes["name"]) for node in page.page.document.css(choices)) if page else ()
    ):
        if action.form and name in action.form.names:
            return action.with_keys(fields=action.scenario.get("fields", {}) | {name: _DRAFT})
        if name in texts_of_request(action.scenario):
            return replace(action, scenario=with_texts(action.scenario, {name: _DRAFT}))
    return None


def _looking(visit: Visit, draft: Action, site: SiteMap) -> Steps:
    words = filter(OUR_WORDS.fullmatch, texts_of_request(draft.scenario).values())
    hidden, key = HiddenPosts(dict.fromkeys(words, "a draft")), visit.action.key
    looks: dict[str, Journey] = {
        other.action.label: other.journey
        for other in site.visits[::-1]
        if other.action.user == ANONYMOUS
        and not other.action.change
        and other.action.kind != "browser"
        if any(word in other.trace.page.text for word in hidden.secrets)
        if key in key_of_journey(other.journey)
    }
    for *before, look in [*looks.values()][:_MOST_LOOKS]:
        changed = (draft if action.key == key else action for action in before)
        yield (*changed, replace(look, check="privacy", change=hidden, detail=" with a draft"))
