"""Routes that refuse even an administrator are called with the key that the plugin gave out."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

from plugincompass.checks.actions.action import Journey
from plugincompass.checks.actions.trace import nonces_made_for
from plugincompass.checks.explore.links import is_own_page
from plugincompass.checks.explore.script_requests import pattern_for
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.forms.request_texts import texts_of_request
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.site.request import ADMINISTRATOR

REFUSALS = (401, 403)
# All of an element's text, of a field's value or of a string in JSON.
_KEY = re.compile(
    r"""(?:>\s*|value=["']|":")((?=[\w-]*\d)(?=[\w-]*[A-Za-z])[\w-]{20,128})\s*[<"']""", re.A
)
_NAMES_A_KEY = re.compile("key|token|secret|auth", re.I)
_MOST_KEYS = 4


def with_keys(site: SiteMap) -> Iterator[tuple[State, Journey]]:
    """For each key that may be the one: the state that has it, and a call that tells."""
    for refused in site.visits:
        is_refused = refused.action.check == "rest-routes" and refused.trace.page.status in REFUSALS
        if (
            is_refused
            and refused.action.user == ADMINISTRATOR
            and (names := _headers(refused, site))
        ):
            break
    else:
        return
    for journey, key in islice(_keys(site), _MOST_KEYS):
        headers = {name: "Bearer " * (name == "authorization") + key for name in names}
        state = State(journey, refused.state.survey, " with its key", headers=headers)
        yield state, state.then(refused.action.with_keys(headers=headers))


def _headers(refused: Visit, site: SiteMap) -> list[str]:
    reads = (one for one in site.inputs_read(refused) if one.carrier == "header")
    return sorted({one.name for one in reads if _NAMES_A_KEY.search(one.name)})


def _keys(site: SiteMap) -> Iterator[tuple[Journey, str]]:
    """Those that a page showed an administrator, and then those that we typed into a setting."""
    plain = [
        visit
        for visit in site.visits
        if visit.action.user == ADMINISTRATOR and visit.trace.is_sound and not visit.action.change
        if visit.action.form or visit.action.exchange or (visit.is_page and is_own_page(visit))
    ]
    for visit in plain:
        for pattern in _finding_keys(visit):
            if site.is_new("key", pattern):
                capturing = visit.action.with_keys(capture={"api_key": {"regex": pattern}})
                yield (*visit.journey[:-1], replace(capturing, alternatives=())), "{api_key}"
    for visit in (visit for visit in plain if visit.trace.writes):
        for text in _typed_keys(texts_of_request(visit.action.scenario)):
            if site.is_new("key", text):
                yield visit.journey, text


def _finding_keys(visit: Visit) -> Iterator[str]:
    page = visit.trace.page
    content = page.document.css_first("#wpbody-content") if page.is_html else None
    for key in _KEY.findall((content and content.html) or page.text):
        is_made = key not in nonces_made_for(page) and not visit.trace.source.find_text(key)
        if is_made and (pattern := pattern_for(key, page.text)):
            yield pattern


def _typed_keys(texts: Mapping[str, str]) -> Iterator[str]:
    return (
        text for name, text in texts.items() if _NAMES_A_KEY.search(name) and TOKEN.search(text)
    )
