"""Whether a form shows again what was saved in it."""

import re
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborHTMLParser

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.forms.ownership import scripts_on
from plugincompass.checks.forms.parsing import Control, Form, quoted_for_css
from plugincompass.checks.forms.sample_values import TOKEN, sample_of
from plugincompass.checks.forms.sending import Entries, Value
from plugincompass.checks.html import plain, visible_text
from plugincompass.checks.site.checkpoints import Checkpoint
from plugincompass.checks.site.request import Page, Told
from plugincompass.checks.site.retelling import with_keys
from plugincompass.checks.usage.handling_code import (
    functions_run,
    handlers,
    is_saved_by_rules,
    key_of,
    markup_of,
    may_refuse,
    reads_of,
)
from plugincompass.checks.usage.screens import Screen, open_screen
from plugincompass.checks.usage.submitting import Sent, submit
from plugincompass.checks.usage.unhandled import arrived
from plugincompass.findings.blame import first_origin
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Write
from plugincompass.source import tree

VALUE_LOST = FindingType(
    "value_lost",
    "behaviour",
    "error",
    "A value that is saved in a setting, a meta box or an edit form is gone when the form is "
    "opened again, with no reason given.",
    "Store the field under the key that the form shows. An unticked box is not sent at all, so "
    "store its absence too.",
)
VALUE_WIPED = FindingType(
    "value_wiped",
    "behaviour",
    "error",
    "A saved value is lost when something else is saved: another tab, Quick Edit or a REST update.",
    "Change only the values whose form was sent, and keep the rest.",
)
_MOST_SUSPECTS = 3
_COMPLAINTS = ".notice-error, .notice-warning, .error, .errors, [role=alert], #error-page"
_NEVER_SHOWN = re.compile(
    r"secret|pass|token|licen[cs]e|api_?-?key|private|confirm|import|test|send|notify|regenerate"
    r"|(\b|_)(now|new|add|run|sync|flush|refresh|search|s|action|bulk|preset|tab|filter)(\b|_)",
    re.I,
)
_OTHER_SHAPES = ("slug", "number", "url", "email", "color", "date")


def as_sent(value: Value, controls: Sequence[Control]) -> list[str]:
    if isinstance(value, bool):
        return [option for control in controls for option in control.options] * value
    return [value] if isinstance(value, str) else list(value)


def showing(screen: Screen, controls: Sequence[Control], values: Sequence[str]) -> tuple[Told, ...]:
    """Scenarios that fail unless the screen's field shows these values."""
    first, text = controls[0], None
    selector = f"[name={quoted_for_css(first.name)}]"
    if first.kind == "select":
        selector, text = (
            f"{selector} option[selected]",
            first.options.get(values[0]) if values else None,
        )
    elif first.kind == "textarea":
        text = values[0]
    elif not values:
        selector += "[type=checkbox]:not([checked])"
    else:
        has_value = not first.is_tickable or "value" in first.attributes
        selector += (
            f"[value={quoted_for_css(values[-1])}]" * has_value + "[checked]" * first.is_tickable
        )
    keys = {"selector": selector} | ({"expected_text": text} if text else {})
    return with_keys(screen.scenarios, name=f"{first.name} is still there"[:120], **keys)


def kept_values(sent: Sent) -> dict[str, list[str]]:
    """The fields that were changed, and came back so."""
    before, after = sent.own.form, sent.after.again(sent.own)
    shown = {name: after.form.shown(name) for name in sent.entries.fields} if after else {}
    return {n: values for n, values in shown.items() if any(values) and values != before.shown(n)}


async def report_lost_values(session: AuditSession, sent: Sent) -> None:
    """Each suspect is saved again alone, with other values too. The site ends as it was."""
    suspects = [name for name in _not_back(sent) if _is_meant_to_stay(sent, name)]
    if not suspects:
        return
    start = await session.checkpoint("suspects")
    for name in suspects[:_MOST_SUSPECTS]:
        if alone := await _lost_alone(session, sent, name, start):
            controls = alone.own.form.fields[name]
            values = as_sent(alone.entries.fields[name], controls)
            what = "loses what is saved in" if values else "cannot switch off"
            message = f"The {sent.after.screen.name} {what} its field '{name}'."
            fault = Fault(VALUE_LOST, _origin(alone, name), message, subject=name)
            fault.step = alone.attempt.step.result.name
            proof = [*alone.told, *showing(sent.after.screen, controls, values)]
            fault.reproduce = alone.attempt.step.reproduction(proof)
            session.report(fault)
        session.restore(start)


def _not_back(sent: Sent) -> Iterator[str]:
    before, after = sent.own.form, sent.after.again(sent.own)
    answer = sent.attempt.answer
    if not (after and sent.went_through) or answer.status >= 400:
        return
    if _complaints(answer) - _complaints(sent.attempt.start.page):
        return
    if sent.is_a_command or (sent.is_scripted and not sent.has_stored):
        return
    for name, value in sent.entries.fields.items():
        if name in sent.own.names and name in after.form.fields:
            wanted, shown = as_sent(value, before.fields[name]), after.form.shown(name)
            is_gone = shown == before.shown(name) or not any(shown)
            if is_gone and sorted(shown) != sorted(wanted):
                yield name


def _complaints(page: Page) -> set[str]:
    return {plain(node.text()) for node in LexborHTMLParser(page.text).css(_COMPLAINTS)} - {""}


def _is_meant_to_stay(sent: Sent, name: str) -> bool:
    """Not a secret, a command or a new row, and nothing that a script or a rule has a say in."""
    attempt, controls = sent.attempt, sent.own.form.fields[name]
    session, first, value = attempt.step.session, controls[0], sent.entries.fields[name]
    if first.kind == "password" or first.is_concealed or _NEVER_SHOWN.search(key_of(name)):
        return False
    if name.endswith("[]") and not (first.options and value):
        return False
    token = TOKEN.search(str(value))
    if token and token[0] in visible_text(sent.after.page.text) and first.kind != "textarea":
        return False
    marks = [m.encode(errors="replace") for m in (key_of(name), first.attributes.get("id")) if m]
    own_files = set(session.plugin.files.values())
    scripts = (code for code in scripts_on(sent.after.page, session.plugin) if code in own_files)
    if any(mark in code for code in scripts for mark in marks):
        return False
    markup = markup_of(session.source, name)
    if markup and not markup.varies:
        # It never tries to show a value, as a command's field does not.
        return attempt.script == "options.php" and not first.options and arrived(attempt, value)
    others = {key_of(other) for other in sent.own.form.fields}
    is_stored = bool(token) and arrived(attempt, value)
    if not is_stored and kept_values(sent) and is_saved_by_rules(attempt, others):
        return False
    is_choice = bool(first.options)
    return session.coverage.is_on and (
        is_stored or not may_refuse(attempt, key_of(name), others, is_choice=is_choice)
    )


async def _lost_alone(
    session: AuditSession, sent: Sent, name: str, start: Checkpoint
) -> Sent | None:
    first = None
    for value in _tries(sent.own.form, name, sent.entries.fields[name]):
        session.restore(start)
        view = (
            sent.after
            if sent.after.screen.is_admin
            else await open_screen(session, sent.after.screen)
        )
        if not (view and (own := view.again(sent.own))):
            return None
        entries = Entries({name: value}, button=_same_button(own.form, sent.entries))
        alone = await submit(session, view, own, entries, f", only {name}")
        if not (alone and name in _not_back(alone)):
            return None
        first = first or alone
    return first


def _same_button(form: Form, entries: Entries) -> Control | None:
    return next((button for button in form.buttons if button == entries.button), None)


def _tries(form: Form, name: str, value: Value) -> list[Value]:
    first = form.fields[name][0]
    if (
        first.kind in ("text", "textarea")
        and isinstance(value, str)
        and "pattern" not in first.attributes
    ):
        return list(dict.fromkeys([value, *(sample_of(kind, name) for kind in _OTHER_SHAPES)]))
    if first.kind == "number" and str(value).isdigit():
        # It may have been moved to the nearest limit, which is where it was.
        return [value, str(max(int(str(value)) - 2, 1)), str(int(str(value)) * 20)]
    if first.kind in ("select", "radio") and isinstance(value, str):
        # One choice may be barred.
        options = [option for control in form.fields[name] for option in control.options]
        return [value, *[o for o in options if o not in (value, "", *form.shown(name))][-1:]]
    return [value]


def _origin(sent: Sent, name: str) -> Origin:
    attempt, key = sent.attempt, key_of(name)
    source, blame = attempt.step.session.source, attempt.step.session.blame
    markup, value = markup_of(source, name), sent.entries.fields[name]
    printed = markup.origin if markup else attempt.origin_naming(key)
    if (token := TOKEN.search(str(value))) and arrived(attempt, value):
        for write in attempt.answer.first.records.of(Write):
            origin = blame.of_stack(write.stack)
            is_read_elsewhere = write.key and len(list(source.strings(write.key))) > 1
            if token[0] in write.query and origin.source == "plugin" and not is_read_elsewhere:
                return origin
        return printed
    spots = handlers(attempt)
    for wanted in (key, *map(key_of, sent.own.form.fields)):
        for spot in spots:
            if reads := reads_of(wanted, spot.node):
                line = tree.line_of(reads[0]) if wanted == key else spot.line
                return Origin("plugin", spot.file, line)
    group = attempt.sent("option_page")
    registering = source.calls_naming(group, "register_setting") if group else iter(())
    return first_origin(functions_run(attempt)[0]) or first_origin(registering) or printed
