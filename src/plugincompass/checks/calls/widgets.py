"""Widgets: saved as the block editor saves them, read back, and shown in a page."""

import base64
import json
import re
from functools import partial
from typing import NamedTuple
from urllib.parse import quote, urlencode

from plugincompass.checks.audit_session import AuditSession, load
from plugincompass.checks.calls.calling import Caller
from plugincompass.checks.calls.steering import code_of, has_more_to_reach
from plugincompass.checks.forms.filling import Style, fill_in, has_guessed_words
from plugincompass.checks.forms.parsing import Control, Form, forms_in
from plugincompass.checks.forms.sample_values import kind_of
from plugincompass.checks.scenarios.json_paths import NotThere, parse_json, value_at
from plugincompass.checks.scenarios.shortcode import page_holding
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, Page, Told
from plugincompass.checks.site.retelling import scenario, with_keys
from plugincompass.checks.site.step import Step
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Callback
from plugincompass.findings.site_limits import unanswered_calls
from plugincompass.source import tree
from plugincompass.source.dependence import Trust
from plugincompass.source.inputs import first_parameter

WIDGET_VALUE_LOST = FindingType(
    "widget_value_lost",
    "behaviour",
    "error",
    "A value that is entered in a widget's form is gone after saving, with no reason given.",
    "Make `update()` return the field under the key that `form()` shows.",
)


class _Encoded(NamedTuple):
    form: Form
    encoded: str
    hash: str


async def render_widgets(session: AuditSession, when: str = "") -> None:
    updaters = {one.hook: one for one in session.survey.front.widget_updaters}
    for name in session.at_most(8, session.survey.front.widgets, "widgets"):
        request = page_holding(widget_text(name), ANONYMOUS, [])
        await session.visit(f"widget {name}{when}", request, evidence.probe(session.source))
        if not when or has_more_to_reach(session, updaters.get(name)):
            work = partial(_save_and_show, session, name, updaters.get(name))
            await session.exercise(
                f"saving the widget {name}{when}", work, await session.probe_rule()
            )


def widget_text(name: str, **attributes: object) -> str:
    return f"<!-- wp:legacy-widget {json.dumps({'idBase': name, **attributes})} /-->"


def _encoding(name: str, **body: str) -> Told:
    url = f"/wp-json/wp/v2/widget-types/{quote(name)}/encode"
    return scenario(f"Save the widget {name}", "endpoint", ADMINISTRATOR, url=url, json=body)


def _read(page: Page) -> _Encoded | None:
    try:
        reply = parse_json(page.text)
        html, encoded, hash = (
            str(value_at(reply, path)) for path in ("form", "instance.encoded", "instance.hash")
        )
    except NotThere:
        return None
    return _Encoded(forms_in(f"<form>{html}</form>", page.url)[0], encoded, hash)


async def _save_and_show(
    session: AuditSession, name: str, updater: Callback | None, step: Step
) -> None:
    caller, certain = Caller(session), await session.probe_rule()
    if not (before := _read(await caller.send(step, _encoding(name)))):
        # The editor makes this very request when the widget is added.
        step.evidence = evidence.bare_call(session.source)
        return
    form, entries = before.form, fill_in(before.form, Style(fills_concealed=True))
    sent = {c.name: list(c.values) for c in form.controls if c.name and c.kind == "hidden"}
    for field, controls in form.fields.items():
        value = entries.fields.get(field, form.shown(field))
        if isinstance(value, bool):
            value = list(controls[0].options) if value else []
        sent[field] = [value] if isinstance(value, str) else list(value)
    saving = _encoding(name, form_data=urlencode(sent, doseq=True))
    page = await caller.send(step, saving)
    if unanswered_calls(page.records, session.blame):
        session.skip(f"the rest of the widget {name}", "it needs an outside service")
        return
    rest = Trust.GUESSED if has_guessed_words(form, entries) else Trust.DECLARED
    step.evidence = evidence.with_input(session.source, certain, {}, rest)
    if not (after := _read(page)):
        return
    for field in entries.fields if updater else ():
        if updater and _is_lost(session, updater, field, sent[field], form, after):
            capture = {"saved": {"regex": _shown_in_reply(form.fields[field][0], sent[field][-1])}}
            message = f"The widget {name} loses what is entered in its field {_key(field)}."
            fault = Fault(WIDGET_VALUE_LOST, session.blame.of_callback(updater), message)
            fault.subject = field
            fault.reproduce = step.reproduction(with_keys([saving], capture=capture))
            step.report(fault)
    captures = {key: {"json": f"instance.{key}"} for key in ("encoded", "hash")}
    portable = widget_text(name, instance={key: f"{{{key}}}" for key in captures})
    showing = scenario(f"Show the widget {name}", "shortcode", shortcode=portable)
    if not page.records.has_crash:
        step.told_as = (*with_keys([saving], capture=captures), showing)
    content = widget_text(name, instance={"encoded": after.encoded, "hash": after.hash})
    await load(step, page_holding(content, ANONYMOUS, []))


def _key(field: str) -> str:
    """Of a name such as widget-id[-1][title]."""
    return str([*re.findall(r"\[([^\]]+)\]", field), "", ""][1])


def _is_lost(
    session: AuditSession,
    updater: Callback,
    field: str,
    sent: list[str],
    before: Form,
    after: _Encoded,
) -> bool:
    """A value that update() looks at and does not keep may have been refused."""
    key, shown = _key(field), after.form.shown(field)
    is_unchanged = field in after.form.fields and shown == before.shown(field) != sent
    if not (key and sent and is_unchanged and (code := code_of(session, updater))):
        return False
    stored = base64.b64decode(after.encoded)
    if stored == b"N;" or (
        kind_of(key) == "words" and f'"{sent[0]}"'.encode() in stored and "zq" in sent[0]
    ):
        return True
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
