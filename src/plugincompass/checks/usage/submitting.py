"""Sending one of the plugin's forms, and judging what comes of it."""

import re
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, urlsplit

from plugincompass.checks.audit_session import AuditSession, as_user, load
from plugincompass.checks.calls.calling import ANY_ANSWER
from plugincompass.checks.forms.filling import has_guessed_words
from plugincompass.checks.forms.ownership import is_scripted
from plugincompass.checks.forms.parsing import Form, quoted_for_css
from plugincompass.checks.forms.sending import Entries, submission
from plugincompass.checks.site import evidence
from plugincompass.checks.site.checkpoints import Checkpoint
from plugincompass.checks.site.request import Told
from plugincompass.checks.site.step import Step
from plugincompass.checks.site.writes import lasting_writes
from plugincompass.checks.usage.refusals import Attempt, refusal_of
from plugincompass.checks.usage.screens import (
    OwnForm,
    View,
    needs_outside_service,
    report_if_looping,
    rule_for,
    view_in,
    view_of,
)
from plugincompass.checks.usage.unhandled import unhandled
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Deactivated

FORM_FAILED = FindingType(
    "form_failed",
    "behaviour",
    "error",
    "One of the plugin's forms cannot work: it is always refused, reaches no handler, or has a "
    "field that its handler looks for under another name.",
    "Make the form's action, nonce and field names agree with the code that handles it.",
)
_DRASTIC = re.compile(
    r"reset|restore|delete|remove|purge|erase|wipe|clear|uninstall|deactivat|trash|drop|flush"
    r"|import|replace|default|log ?out|disconnect|empty",
    re.I,
)
_IMPORTS = re.compile("import|restore|migrat|backup", re.I)
_SAVES = re.compile(r"\b(save|update)", re.I)
_ADDS = re.compile(r"\b(add|new|create)|[_-](add|new|create)", re.I)


@dataclass
class Sent:
    attempt: Attempt
    own: OwnForm
    entries: Entries
    told: tuple[Told, ...]
    # The screen, opened again.
    after: View
    # Whether a script may change what is sent, or send it elsewhere.
    is_scripted: bool
    # False if it crashed, was reported, or could not reach a service that it needs.
    went_through: bool = False

    @property
    def has_stored(self) -> bool:
        return bool(lasting_writes(self.attempt.answer.first.records))

    @property
    def is_a_command(self) -> bool:
        """Sent with another button than the one that saves, such as Export."""
        pressed, buttons = self.entries.button, self.own.form.buttons
        saving = [button for button in buttons if _SAVES.search(button.label)]
        is_download = "content-disposition" in self.attempt.answer.headers
        return is_download or bool(pressed and saving and pressed not in saving)


def label_of(form: Form, entries: Entries | None = None) -> str:
    button = (entries and entries.button) or next(iter(form.buttons), None)
    return (button and (button.label or button.name)[:40]) or form.hidden("action") or "unnamed"


def is_drastic(form: Form, entries: Entries | None = None) -> bool:
    return bool(_DRASTIC.search(f"{label_of(form, entries)} {form.hidden('action')}"))


def is_settings(view: View, own: OwnForm) -> bool:
    """A form that is meant to show again what was saved in it."""
    form = own.form
    if not (view.screen.is_admin and own.names and form.method == "POST"):
        return False
    if urlsplit(form.action).path.endswith("/options.php"):
        return True
    said = f"{label_of(form)} {form.hidden('action')} {urlsplit(view.page.url).query}"
    saves = any(_SAVES.search(button.label) for button in form.buttons)
    return saves and own.added is None and not _ADDS.search(said)


def with_saving_button(form: Form, entries: Entries) -> Entries:
    saving = (b for b in form.buttons if _SAVES.search(b.label) and not _DRASTIC.search(b.label))
    return replace(entries, button=next(saving, None))


def told_of(view: View, form: Form, entries: Entries) -> tuple[Told, ...]:
    *before, opening = view.screen.scenarios
    fields = {n: v if isinstance(v, str | bool) else list(v) for n, v in entries.fields.items()}
    keys = {
        "selector": _selector(form),
        "fields": fields,
        "files": {name: {"name": file.name} for name, file in entries.files.items()},
        "submit": entries.button and (entries.button.label or entries.button.name),
    }
    told = opening | {"name": f"Send the form {label_of(form, entries)!r}", "type": "form"}
    told |= {key: value for key, value in keys.items() if value}
    return (*before, told | {"assertions": ANY_ANSWER})


def _selector(form: Form) -> str | None:
    """Without one, the scenario takes the form that has its fields."""
    if re.fullmatch(r"\D+", name := form.attributes.get("id", "")):
        return f"form[id={quoted_for_css(name)}]"
    if not form.fields and form.hidden("action"):
        return f"input[name=action][value={quoted_for_css(form.hidden('action'))}]"
    return None


async def submit(
    session: AuditSession, view: View, own: OwnForm, entries: Entries, detail: str = ""
) -> Sent | None:
    """What it stores stays, unless it broke something. None if it was skipped."""
    screen, form = view.screen, own.form
    name = f"form {label_of(form, entries)!r} on the {screen.name}"
    told = told_of(view, form, entries)
    request = submission(form, entries, view.page.url, screen.request.user).told_as(*told)
    if not session.client.is_own(request.url):
        return None
    start: Checkpoint | None = None

    async def work(step: Step) -> Sent:
        nonlocal start
        answer = await load(step, request)
        start = step.start
        session.holds_guessed_words |= has_guessed_words(form, entries)
        carried = [*parse_qsl(urlsplit(request.url).query), *request.fields]
        attempt = Attempt(
            step, view, replace(request, fields=carried), answer, session.survey.hooks
        )
        session.audit.uses.note(step, "form", f"the {name}{_bulk_action(entries)}", screen.callback)
        is_broken = (await step.records()).has_crash
        if is_broken or form.method == "GET":
            after = await view_of(step, screen, view.page)
        else:
            after = await view_in(step, screen)
        step.told_as = (*told, *(screen.scenarios if after.page.records.has_crash else ()))
        scripted = own.added is None and is_scripted(form, view.page, session.plugin)
        sent = Sent(attempt, own, entries, told, after, scripted)
        step.evidence = await rule_for(step, screen)
        if scripted and not sent.has_stored:
            step.evidence = evidence.probe(session.source)
        if _IMPORTS.search(" ".join([label_of(form, entries), *entries.files])):
            step.evidence = evidence.with_made_up_file(session.source)
        if await needs_outside_service(step):
            session.skip(f"the rest of the {name}", "it needs an outside service")
        elif not (await step.records()).has_crash:
            report_if_looping(step, answer, name)
            sent.went_through = scripted or not _report_failure(sent, name)
        return sent

    sent = await session.exercise(as_user(name + detail, request), work)
    records = await sent.attempt.step.records() if sent else None
    if start and (records is None or records.has_crash or records.of(Deactivated)):
        session.restore(start)
    return sent


def _bulk_action(entries: Entries) -> str:
    return f" ({entries.fields['action']})" if "action" in entries.fields else ""


def _report_failure(sent: Sent, name: str) -> bool:
    attempt, form = sent.attempt, sent.own.form
    if "target" in form.attributes:
        return False
    refusal = refusal_of(attempt) or unhandled(attempt, sent.own, sent.entries)
    if refusal:
        fault = Fault(FORM_FAILED, refusal.origin, f"The {name} {refusal.what}", refusal.hint)
        fault.reproduce = attempt.step.reproduction(refusal.proof(sent.told))
        attempt.step.report(fault)
    return bool(refusal)
