"""Widgets: saved as the block editor saves them, and shown in a page."""

import json
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import quote, urlencode

from plugincompass.checks.actions.action import Action, Basis, scenario
from plugincompass.checks.explore.plans import Plan, Steps, offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.forms.filling import Style, fill_in, typed_words
from plugincompass.checks.forms.sending import pairs_of
from plugincompass.checks.registry import check
from plugincompass.checks.rules.widget_value_lost import WidgetSaving, read_widget
from plugincompass.checks.site.request import ADMINISTRATOR, ScenarioData
from plugincompass.findings.records import Callback

_SAVED = {key: {"json": f"instance.{key}"} for key in ("encoded", "hash")}


@check("widgets", "crash")
@offering()
def widgets(state: State, site: SiteMap) -> Iterator[Plan]:
    """Saves each widget, reads it back, and renders it in a page of its own."""
    updaters = {one.hook: one for one in state.survey.front.widget_updaters}
    for name in state.survey.front.widgets:
        # Nobody shows a widget that was never saved, but its links and forms are there already.
        yield state.then(replace(_showing(name), basis=Basis.GUESSED, trust={}))
        if state.is_fresh or site.has_more_to_reach(updaters.get(name)):
            yield _save_and_show(state, name, updaters.get(name))


def _showing(name: str, **attributes: object) -> Action:
    block = f"<!-- wp:legacy-widget {json.dumps({'idBase': name, **attributes})} /-->"
    return Action(f"widget {name}", "content", "widgets", scenario("shortcode", shortcode=block))


def _encoding(name: str, **body: str) -> ScenarioData:
    url = f"/wp-json/wp/v2/widget-types/{quote(name)}/encode"
    return scenario("endpoint", ADMINISTRATOR, url=url, json=body)


def _save_and_show(state: State, name: str, updater: Callback | None) -> Steps:
    adding = Action(f"adding the widget {name}", "other", "widgets", _encoding(name), Basis.GUESSED)
    if not (before := read_widget((yield state.then(adding)).trace.page)):
        return
    form, entries = before.form, fill_in(before.form, Style(fills_concealed=True))
    numbers = dict.fromkeys(typed_words(form, entries), "3")
    sent = list(pairs_of(form, entries))
    other = pairs_of(form, replace(entries, fields={**entries.fields, **numbers}))
    entered = {field: [value for key, value in sent if key == field] for field in entries.fields}
    saving = Action(
        f"saving the widget {name}",
        "other",
        "widgets",
        _encoding(name, form_data=urlencode(sent)),
        callback=updater,
        alternatives=(_encoding(name, form_data=urlencode(list(other))),) * bool(numbers),
        change=WidgetSaving(name, form, entered) if updater else None,
    )
    if read_widget((yield state.then(saving)).trace.page):
        showing = _showing(name, instance={key: f"{{{key}}}" for key in _SAVED})
        yield state.then(saving, replace(showing, continues=True, takes=_SAVED, detail=" as saved"))
