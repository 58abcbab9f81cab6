"""A form is opened again after its save: then with its boxes unticked, and with one field alone."""

from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import Action, Change, Journey, legs_of, page_of
from plugincompass.checks.explore.deeper import has_entries
from plugincompass.checks.explore.forms import Refill
from plugincompass.checks.explore.plans import follow_up
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.registry import check
from plugincompass.checks.rules.saved_values import Reopening, form_with, kept_values, trace_of
from plugincompass.checks.rules.value_lost import suspect_fields

# If more fields than this are lost, they share a cause.
_MOST_SUSPECTS = 3


def reopened(saving: Journey, change: Change) -> Journey:
    """What opens the page of the form that a journey ends in."""
    *way, page = page_of(legs_of(saving)[-1])
    return (*way, replace(page, check=saving[-1].check, change=change, detail=", opened again"))


@check("settings", "behaviour", reads_pages=True)
@follow_up
def read_back(visit: Visit, _: SiteMap) -> Iterator[Journey]:
    """Saves each settings form and reads it back, then tours the site with the options on and off."""
    action, trace = visit.action, visit.trace
    is_saved = action.kind == "form" and trace.request.method == "POST" and trace.is_sound
    is_saved |= bool(action.exchange and trace.writes and trace.is_sound)
    is_plain = action.change in (None, Refill("off"), Refill("least")) and action.check != "roles"
    # The page that a wizard starts on need not show what a later step saved.
    is_first_step = not (trace.previous and action.form and trace.previous.action.form)
    if is_saved and is_plain and is_first_step and has_entries(action):
        yield (*visit.journey, *reopened(visit.journey, Reopening(action)))


@follow_up
def after_reading_back(visit: Visit, _: SiteMap) -> Iterator[Journey]:
    change = visit.action.change
    saving = trace_of(change.saving, visit.trace) if isinstance(change, Reopening) else None
    if not (
        saving and saving.action.form and visit.trace.is_sound
    ) or saving.action.change == Refill("least"):
        return
    fields, kept = saving.action.scenario["fields"], kept_values(saving, visit.trace)
    was_kept = bool(kept) or saving.action.change == Refill("off")
    for name in suspect_fields(saving, visit.trace, others_kept=was_kept)[:_MOST_SUSPECTS]:
        alone = _sending(saving.action, {name: fields[name]}, "alone", f", only {name}")
        journey = (*saving.journey[:-1], alone)
        yield (*journey, *reopened(journey, Reopening(alone, was_kept)))
    form, own = form_with(list(fields), visit.trace.page), saving.action.form
    if form and own and kept and not saving.action.change and visit.is_admin:
        boxes = (
            name
            for name in own.names
            if form.named(name)[:1] and form.named(name)[0].kind == "checkbox"
        )
        ticked = [name for name in boxes if name in fields and form.shown(name)]
        if unticked := dict.fromkeys(ticked, False):
            off = _sending(saving.action, unticked, "off", " with its boxes unticked")
            yield (*visit.journey, off)


def _sending(saving: Action, fields: object, how: str, detail: str) -> Action:
    action = saving.with_keys(fields=fields, files=None)
    return replace(action, change=Refill(how), detail=detail, alternatives=())
