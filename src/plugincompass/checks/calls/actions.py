"""Calls of ajax and admin-post actions, with the keys that their code reads."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from urllib.parse import urlencode

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.calling import (
    ANY_ANSWER,
    DESTROYS,
    Caller,
    refusals,
)
from plugincompass.checks.calls.page_values import plain_key, values_in_pages
from plugincompass.checks.calls.steering import code_of, has_more_to_reach
from plugincompass.checks.calls.values import Value, Values, nested, value_for_input, variations
from plugincompass.checks.scenarios.requests import NONCE_FIELDS, form_fields
from plugincompass.checks.site import evidence
from plugincompass.checks.site.replies import UnfiredHooks
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, Page, Told
from plugincompass.checks.site.retelling import scenario
from plugincompass.checks.site.step import Step
from plugincompass.checks.site.writes import lasting_writes
from plugincompass.findings.records import Callback, PhpError
from plugincompass.source.dependence import Trust
from plugincompass.source.inputs import Input, inputs_of

_KINDS = (
    ("wp_ajax_nopriv_", "ajax", ANONYMOUS),
    ("wp_ajax_", "ajax", ADMINISTRATOR),
    ("admin_post_nopriv_", "form", ANONYMOUS),
    ("admin_post_", "form", ADMINISTRATOR),
)
_READS = re.compile(r"(^|[_-])(get|list|load|fetch|search|count|export)", re.I)
_LOOKS_LIKE_A_NONCE = re.compile("nonce|token|security|csrf", re.I)
_MOST_VARIATIONS = 6


@dataclass
class _Handler:
    action: str
    label: str
    user: str
    callback: Callback
    reads: list[Input] = field(default_factory=list)
    # The scenario's keys for its nonce, once a call has shown which it checks.
    nonce: dict[str, str] = field(default_factory=dict)

    def name(self, detail: str) -> str:
        who = "" if self.user == ANONYMOUS else f" as {self.user}"
        return f"{self.label} action {self.action}{detail}{who}"


async def call_actions(session: AuditSession, when: str = "", *, keeps_rows: bool = False) -> None:
    """Leaves the site as it was, unless it keeps rows. With `when`, only code that has not run."""
    found = await _find_handlers(session)
    found = [one for one in found if not when or has_more_to_reach(session, one.callback)]
    if not (chosen := session.at_most(30, found, "ajax and form actions")):
        return
    start, caller = await session.checkpoint("actions"), Caller(session)
    callable_ones = []
    for handler in sorted(chosen, key=_turn):
        values = _values(session, handler)
        work = partial(_call, caller, handler, values, keeps=not _turn(handler))
        if await session.exercise(handler.name(when), work, evidence.nothing):
            callable_ones.append((handler, values))
    for handler, values in callable_ones:
        for detail, varied in islice(variations(values), _MOST_VARIATIONS):
            if has_more_to_reach(session, handler.callback):
                work = partial(_call, caller, handler, varied, keeps=False)
                await session.exercise(handler.name(detail + when), work, evidence.nothing)
    if not keeps_rows:
        session.restore(start)


def _turn(handler: _Handler) -> int:
    """What may add goes first, and what removes goes last."""
    return 2 if DESTROYS.search(handler.action) else int(bool(_READS.search(handler.action)))


async def _find_handlers(session: AuditSession) -> list[_Handler]:
    hooks = {
        h: c for h, c in session.survey.hooks.items() if h.startswith(("wp_ajax_", "admin_post_"))
    }
    # Some of WordPress's filters are named like actions. A real action passes no arguments.
    if doubtful := [hook for hook, callback in hooks.items() if callback.parameters]:
        unfired = (await session.call("fired", UnfiredHooks, hooks=doubtful)).unseen
        hooks = {h: c for h, c in hooks.items() if h in unfired or h not in doubtful}
    found = []
    for hook, callback in hooks.items():
        prefix, label, user = next(kind for kind in _KINDS if hook.startswith(kind[0]))
        if action := hook.removeprefix(prefix):
            found.append(_Handler(action, label, user, callback))
    return found


def _values(session: AuditSession, handler: _Handler) -> Values:
    code = code_of(session, handler.callback)
    handler.reads = inputs_of(session.source, code) if code else []
    given = values_in_pages(session, handler.action) if handler.reads else {}
    values = {}
    for read in handler.reads:
        if read.name == "action" or read.carrier == "file" or _is_nonce(read):
            continue
        value, shown = value_for_input(read), given.get(plain_key(read.name))
        if shown and not read.choices and read.shape not in ("list", "json"):
            # The page may be another site's, where a row has this id.
            is_id = shown.isdigit() and value.trust is Trust.GUESSED
            value = replace(value, sent=shown, trust=value.trust if is_id else Trust.FITTING)
        values[read.name] = value
    return values


def _is_nonce(read: Input) -> bool:
    return read.shape == "nonce" or bool(_LOOKS_LIKE_A_NONCE.search(read.name))


def _told(handler: _Handler, values: Values) -> Told:
    carriers = {read.name: read.carrier for read in handler.reads}
    is_get = "query" in carriers.values() and "body" not in carriers.values()
    in_url = {} if is_get else {n: v for n, v in values.items() if carriers.get(n) == "query"}
    data = nested({name: value for name, value in values.items() if name not in in_url})
    script = "admin-ajax.php" if handler.label == "ajax" else "admin-post.php"
    query = urlencode(list(form_fields(nested(in_url))))
    return scenario(
        handler.name(""),
        "ajax" if handler.label == "ajax" else "endpoint",
        handler.user,
        url=f"/wp-admin/{script}{'?' * bool(query)}{query}",
        method="GET" if is_get else "POST",
        data={"action": handler.action, **data},
        assertions=ANY_ANSWER,
        **handler.nonce,
    )


async def _call(caller: Caller, handler: _Handler, values: Values, step: Step, keeps: bool) -> bool:
    """False if no real caller could make the call."""
    session = caller.session
    read = (one.name for one in handler.reads if _is_nonce(one))
    # Each field gets a value of its own, so that the check shows which one it looks at.
    fields = {} if handler.nonce else dict(enumerate(dict.fromkeys([*read, *NONCE_FIELDS]), 1))
    marked = {name: Value(f"none{n}", Trust.GUESSED) for n, name in fields.items()}
    page = await caller.send(step, _told(handler, values | marked))
    if fields and (use := caller.given_nonce(page, handler.user)):
        handler.nonce = {"nonce_action": use.action}
        if name := next((n for n, value in marked.items() if value.sent == use.value), None):
            handler.nonce["nonce_field"] = name
        # A handler may ignore what its check says, and must still find the site as it was.
        if step.start and lasting_writes(page.records):
            session.restore(step.start)
        page = await caller.send(step, _told(handler, values))
    elif fields and refusals(page):
        session.skip(f"{handler.label} action {handler.action}", "no page gave out its nonce")
        return False
    if _is_retired(page) or not (handler.nonce or _has_a_caller(session, handler.action)):
        return False
    await caller.judge(step, page, handler.callback, values)
    # Nobody is offered to remove what is not there.
    if DESTROYS.search(handler.action) and not _is_all_known(values):
        step.evidence = await session.probe_rule(handler.callback)
    if keeps and step.pages[-1][0].method == "POST" and _is_all_known(values):
        caller.keep_if_stored(step, page, values)
    return True


def _is_all_known(values: Values) -> bool:
    """Else what it stored could spoil the calls after it."""
    return bool(values) and all(value.trust > Trust.GUESSED for value in values.values())


def _has_a_caller(session: AuditSession, action: str) -> bool:
    """False if only scripts that no page loaded name it: they wait for a state that this site lacks."""
    name = action.encode(errors="replace")
    scripts = {f for f, text in session.plugin.files.items() if f.endswith(".js") and name in text}
    is_served = scripts & session.observed.loaded_assets or session.audit.has_served(action)
    return bool(is_served or not scripts)


def _is_retired(page: Page) -> bool:
    """The handler says so itself, as its first act."""
    said = (error.stack[:3] for error in page.records.of(PhpError))
    return any(frame.function == "_deprecated_function" for frames in said for frame in frames)
