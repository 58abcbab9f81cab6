"""A field that is saved alone, does not come back, and is nowhere in what was written.

Its controls send other kinds of value, press the form's other buttons, and send the form unchanged.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from plugincompass.checks.actions.action import Action
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.forms.ownership import scripts_on
from plugincompass.checks.forms.parsing import Form
from plugincompass.checks.forms.sample_values import TOKEN, sample_of
from plugincompass.checks.html import plain
from plugincompass.checks.rules.handling_code import (
    functions_run,
    handlers,
    is_saved_by_rules,
    markup_of,
    may_refuse,
    reads_of,
)
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, rule
from plugincompass.checks.rules.saved_values import (
    VALUE_LOST,
    Reopening,
    entered_in,
    not_back,
    showing,
    trace_of,
)
from plugincompass.checks.rules.sending import arrived, origin_naming
from plugincompass.checks.site.request import Page
from plugincompass.findings.blame import first_origin
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import Write
from plugincompass.source import tree
from plugincompass.source.inputs import key_of

_COMPLAINTS = ".notice-error, .notice-warning, .error, .errors, [role=alert], #error-page"
OTHER_KINDS = ("slug", "number", "url", "email", "color", "date")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d|\b[12]\d{9}\b")


@rule(Reopening)
def value_lost(trace: Trace) -> Iterator[Suspicion]:
    change = trace.action.change
    assert isinstance(change, Reopening)
    saving = trace_of(change.saving, trace)
    if not (saving and (form := saving.output.form)) or change.others_kept is None:
        return
    for name in suspect_fields(saving, trace, others_kept=change.others_kept):
        values = entered_in(saving)[name]
        what = "loses what is saved in" if values else "cannot switch off"
        message = f"The {trace.action.label} {what} its field '{name}'."
        fault = Fault(VALUE_LOST, _origin(saving, name), message, subject=name)
        # The block editor keeps all meta boxes hidden until it has loaded.
        if form.fields[name][0].is_behind_script and form.hidden("action") != "editpost":
            fault.doubt = Doubt.SCRIPT_OWNS_IT
        # The page carries the value along in a hidden field, as it does for a tab that is not shown.
        if [c.kind for c in form.controls if c.name == name][-1] == "hidden":
            fault.doubt = Doubt.SCRIPT_OWNS_IT
        if _row_awaits_script(form, name) or form.fields[name][0].sends_itself:
            fault.doubt = Doubt.SCRIPT_OWNS_IT
        controls = [*_controls(saving, trace, form, name)]
        yield Suspicion(fault, controls, showing(form.fields[name], values), legs=2)


def _row_awaits_script(form: Form, name: str) -> bool:
    """Its row has a list with nothing to choose yet, and may be dropped for want of that."""
    row = re.match(r".+\[\d+\](?=\[)", name)
    lists = (c for c in form.controls if row and c.kind == "select" and c.name.startswith(row[0]))
    return any(not any(one.options) for one in lists)


def suspect_fields(saving: Trace, reopening: Trace, *, others_kept: bool) -> list[str]:
    """Those that did not come back, though nothing that was seen explains it."""
    if saving.action.doubt or saving.lacked_service or saving.page.status >= 400:
        return []
    # Only these are known to be meant to show again what was saved.
    is_added = saving.action.form and saving.action.form.added
    if not (others_kept or is_added or saving.script == "options.php"):
        return []
    is_download = "content-disposition" in saving.page.headers
    if is_download or _complaints(saving.page) - _complaints(saving.start):
        return []
    return [name for name in not_back(saving, reopening) if _is_lost(saving, name, others_kept)]


def _complaints(page: Page) -> set[str]:
    return {plain(node.text()) for node in page.document.css(_COMPLAINTS)} - {""}


def _is_lost(saving: Trace, name: str, others_kept: bool) -> bool:
    form, source, value = saving.output.form, saving.source, saving.action.scenario["fields"][name]
    assert form
    first = form.fields[name][0]
    if (
        first.kind == "password"
        or first.is_concealed
        or (name.endswith("[]") and not (first.options and value))
    ):
        return False
    marks = [m.encode(errors="replace") for m in (key_of(name), first.attributes.get("id")) if m]
    own_files = set(source.plugin.files.values())
    scripts = (code for code in scripts_on(saving.start, source.plugin) if code in own_files)
    if any(mark in code for code in scripts for mark in marks):
        return False
    # A field that never tries to show a value, as a command's does not, has none to lose.
    markup = markup_of(source, name)
    if not (markup.varies if markup else others_kept or saving.script == "options.php"):
        return False
    if TOKEN.search(str(value)) and arrived(saving, value):
        return bool(markup and _write_that_nothing_reads(saving, str(value)))
    others = {key_of(other) for other in form.fields}
    if not saving.coverage.is_on or (others_kept and is_saved_by_rules(saving, others)):
        return False
    return not may_refuse(saving, key_of(name), others, is_choice=bool(first.options))


def _write_that_nothing_reads(saving: Trace, value: str) -> Write | None:
    """The value went only to an option or meta key that the plugin names just once."""
    holding = [w for w in saving.writes if set(TOKEN.findall(value)) & set(TOKEN.findall(w.query))]
    is_unread = all(w.key and len(list(saving.source.strings(w.key))) == 1 for w in holding)
    return next((w for w in holding if is_unread and w in saving.own_writes), None)


def _controls(saving: Trace, trace: Trace, form: Form, name: str) -> Iterator[Control]:
    value, reopening = saving.action.scenario["fields"][name], trace.journey[len(saving.journey) :]

    def sending(**keys: object) -> tuple[Action, ...]:
        return (*saving.journey[:-1], saving.action.with_keys(**keys))

    def is_used(control: Trace) -> bool:
        if TOKEN.search(str(value)):
            return arrived(control, value) or not control.is_sound
        return written_by(control) != written_by(saving)

    def comes_back(control: Trace) -> bool:
        other = next(one for one in control.history if one.action.kind == "form")
        return name not in suspect_fields(other, control, others_kept=True)

    if not TOKEN.search(str(value)):
        yield Control(sending(fields=None), disproved_if(is_used))
    pressed = saving.action.scenario.get("submit")
    for button in form.buttons if len(form.buttons) > 1 else ():
        if button.name and (label := button.label or button.name) != pressed:
            yield Control(sending(submit=label), disproved_if(is_used))
    for other in _other_values(form, name, value):
        plain_reopening = (replace(action, change=None) for action in reopening)
        yield Control((*sending(fields={name: other}), *plain_reopening), disproved_if(comes_back))


def written_by(trace: Trace) -> list[str]:
    """Without the site's prefix and the time."""
    return [
        _MOMENT.sub("", w.query.partition(w.table)[2]) for w in trace.writes if w.table != "posts"
    ]


def _other_values(form: Form, name: str, value: object) -> list[str]:
    first = form.fields[name][0]
    if first.kind in ("text", "textarea") and "pattern" not in first.attributes:
        return [sample for kind in OTHER_KINDS if (sample := sample_of(kind, name)) != value]
    if first.kind == "number" and str(value).isdigit():
        # It may have been moved to the nearest limit, which is where it was.
        return [str(max(int(str(value)) - 2, 1)), str(int(str(value)) * 20)]
    # One choice may be barred.
    options = [
        o for control in form.fields[name] for o in control.options if first.kind != "checkbox"
    ]
    return [option for option in options if option not in (value, "", *form.shown(name))][-1:]


def _origin(saving: Trace, name: str) -> Origin:
    source, form, key = saving.source, saving.output.form, key_of(name)
    if write := _write_that_nothing_reads(saving, str(saving.action.scenario["fields"][name])):
        return saving.blame.of_stack(write.stack)
    spots = handlers(saving)
    for wanted in (key, *map(key_of, form.fields if form else ())):
        for spot in spots:
            if reads := [r for r in reads_of(wanted, spot.node) if not _is_stored(r, spot.node)]:
                line = tree.line_of(reads[0]) if wanted == key else spot.line
                return Origin("plugin", spot.file, line)
    group, markup = dict(saving.sent).get("option_page"), markup_of(source, name)
    registering = source.calls_naming(group, "register_setting") if group else iter(())
    found = first_origin(functions_run(saving)[0]) or first_origin(registering)
    return found or (markup.origin if markup else origin_naming(saving, key))


def _is_stored(read: Node, function: Node) -> bool:
    """Whether it reads from an option, and so not from what was sent."""
    variable = tree.text(read).partition("[")[0]
    return any(
        tree.text(one.child_by_field_name("left")) == variable and tree.calls(one, "get_option")
        for one in tree.find_all(function, "assignment_expression")
    )
