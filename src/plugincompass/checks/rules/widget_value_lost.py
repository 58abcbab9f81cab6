"""A widget's field that does not come back from its save.

A value that update() looks at and does not keep may have been refused, so that is no evidence.
"""

import base64
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from plugincompass.checks.actions.action import Change
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.forms.parsing import Control, Form, forms_in
from plugincompass.checks.json_paths import NotThere, parse_json, value_at
from plugincompass.checks.rules.locating import code_of, of_callback
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.checks.site.request import Page
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.source import tree
from plugincompass.source.inputs import first_parameter

WIDGET_VALUE_LOST = FindingType(
    "widget_value_lost",
    "behaviour",
    "error",
    "A value that is entered in a widget's form is gone after saving, with no reason given.",
    "Make `update()` return the field under the key that `form()` shows.",
)


@dataclass(frozen=True)
class WidgetSaving(Change):
    widget: str
    # The form as it was offered, and what was entered in its fields.
    form: Form
    entered: dict[str, list[str]]


class EncodedWidget(NamedTuple):
    form: Form
    stored: bytes


def read_widget(page: Page) -> EncodedWidget | None:
    """From the reply of WordPress's route that saves a widget for the editor."""
    try:
        reply = parse_json(page.text)
        html, encoded = (str(value_at(reply, path)) for path in ("form", "instance.encoded"))
    except NotThere:
        return None
    return EncodedWidget(forms_in(f"<form>{html}</form>", page.url)[0], base64.b64decode(encoded))


@rule(WidgetSaving)
def widget_value_lost(trace: Trace) -> Iterator[Suspicion]:
    saving = trace.action.change
    assert isinstance(saving, WidgetSaving)
    after = None if trace.lacked_service else read_widget(trace.page)
    for field, values in saving.entered.items() if after else ():
        if not (after and field in after.form.fields and values and _key(field)):
            continue
        is_unchanged = after.form.shown(field) == saving.form.shown(field) != values
        if is_unchanged and (after.stored == b"N;" or _is_never_read(trace, _key(field))):
            message = (
                f"The widget {saving.widget} loses what is entered in its field {_key(field)}."
            )
            origin = of_callback(trace.blame, trace.action.callback)
            capture = {
                "saved": {"regex": _shown_in_reply(saving.form.fields[field][0], values[-1])}
            }
            fault = Fault(WIDGET_VALUE_LOST, origin, message, subject=field)
            yield Suspicion(fault, proof={"capture": capture})


def _key(field: str) -> str:
    """Of a name such as widget-id[-1][title]."""
    return str([*re.findall(r"\[([^\]]+)\]", field), "", ""][1])


def _is_never_read(trace: Trace, key: str) -> bool:
    if not (code := code_of(trace.source, trace.action.callback)):
        return False
    body, new = code.node.child_by_field_name("body") or code.node, first_parameter(code.node)
    uses = [n.parent for n in tree.find_all(body, "variable_name") if tree.text(n) == new]
    keys = [
        tree.string_value(use.named_children[-1]) if use.type == "subscript_expression" else None
        for use in uses
        if use
    ]
    return None not in keys and key not in keys


def _shown_in_reply(control: Control, value: str) -> str:
    """A pattern that the reply matches only if its form shows the value."""
    written = re.escape(json.dumps(value)[1:-1].replace("/", "\\/"))
    if control.kind == "select":
        return rf"<option(?=[^>]*selected)[^>]*(value=\W*|>){written}"
    field = rf"(?=[^>]*\[{re.escape(_key(control.name))}\])"
    if control.is_tickable:
        return rf"<input{field}[^>]*checked"
    return rf"<(?:input|textarea){field}[^<]*{written}"
