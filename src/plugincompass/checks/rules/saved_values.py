"""What a form shows when it is opened again after a save."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from plugincompass.checks.actions.action import Action, Change
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.forms.parsing import Control, Form, forms_in, quoted_for_css
from plugincompass.checks.forms.sending import Value
from plugincompass.checks.site.request import Page
from plugincompass.findings.finding_type import FindingType

VALUE_LOST = FindingType(
    "value_lost",
    "behaviour",
    "error",
    "A value that is saved in a setting, a meta box or an edit form is stored nowhere, with no "
    "reason given.",
    "Store the field under the key that the form shows. An unticked box is not sent at all, so "
    "store its absence too.",
)


@dataclass(frozen=True)
class Reopening(Change):
    """The journey's last action opens a form that an earlier one saved."""

    saving: Action
    # For a save of one field alone: what had come back from the save of them all.
    others_kept: bool | None = None

    @property
    def purpose(self) -> object:
        """Where a form has one field, saving them all is also saving that one alone."""
        return Reopening, self.others_kept is None


@dataclass(frozen=True)
class SavingElsewhere(Change):
    """The journey saved a form, then something else, and its last action opens the form again."""

    kept: Mapping[str, list[str]]
    other: Action


def trace_of(action: Action, trace: Trace) -> Trace | None:
    """That of an earlier action in this journey, if it was done."""
    found = next((one for one in trace.history if one.action.key == action.key), None)
    return found if found and found.is_sound else None


def form_with(names: Sequence[str], page: Page) -> Form | None:
    """The form that has most of these fields."""
    forms = forms_in(page.text, page.url) if page.status == 200 else []
    best = max(forms, key=lambda form: len(form.fields.keys() & names), default=None)
    return best if best and best.fields.keys() & names else None


def entered_in(saving: Trace) -> dict[str, list[str]]:
    """By the plugin's field, the values that the save changed it to."""
    form, own = saving.output.form, saving.action.form
    fields: Mapping[str, Value] = saving.action.scenario.get("fields", {})
    names = [name for name in fields if own and form and name in own.names and name in form.fields]
    entered = {name: _as_sent(fields[name], form.fields[name]) for name in names if form}
    return {n: v for n, v in entered.items() if form and sorted(v) != sorted(form.shown(n))}


def _as_sent(value: Value, controls: Sequence[Control]) -> list[str]:
    if isinstance(value, bool):
        return [option for control in controls for option in control.options] * value
    return [value] if isinstance(value, str) else list(value)


def kept_values(saving: Trace, reopening: Trace) -> dict[str, list[str]]:
    """The fields that were changed, and show something new."""
    before, entered = saving.output.form, entered_in(saving)
    if not (before and (after := form_with(list(entered), reopening.page))):
        return {}
    shown = {name: after.shown(name) for name in entered}
    return {n: values for n, values in shown.items() if any(values) and values != before.shown(n)}


def not_back(saving: Trace, reopening: Trace) -> list[str]:
    """The fields that were changed, and show what they did before, or nothing."""
    before, entered = saving.output.form, entered_in(saving)
    if not (before and (after := form_with(list(entered), reopening.page))):
        return []
    return [
        name
        for name, values in entered.items()
        if name in after.fields
        and sorted(after.shown(name)) != sorted(values)
        and (after.shown(name) == before.shown(name) or not any(after.shown(name)))
    ]


def showing(controls: Sequence[Control], values: Sequence[str]) -> dict[str, Any]:
    """The keys with which a scenario fails unless the field shows these values."""
    first, text = controls[0], None
    selector = f"[name={quoted_for_css(first.name)}]"
    if first.kind == "select":
        selector += " option[selected]"
        text = first.options.get(values[0]) if values else None
    elif first.kind == "textarea":
        text = values[0]
    elif not values:
        selector += "[type=checkbox]:not([checked])"
    else:
        has_value = not first.is_tickable or "value" in first.attributes
        selector += f"[value={quoted_for_css(values[-1])}]" * has_value
        selector += "[checked]" * first.is_tickable
    return {"selector": selector, "expected_text": text or None}
