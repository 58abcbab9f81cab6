"""Text that does not come back as it was typed, in a page, a field or a mail.

A changed one needs no control: the text is our own.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from tree_sitter import Node

from plugincompass.checks.actions.action import Action, Change
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.forms.request_texts import rewritten
from plugincompass.checks.forms.sample_values import token_for
from plugincompass.checks.html import plain, visible_text
from plugincompass.checks.rules.handling_code import reads_of
from plugincompass.checks.rules.locating import of_callback, that_ran
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, rule
from plugincompass.checks.rules.saved_values import trace_of
from plugincompass.checks.site.request import ADMINISTRATOR
from plugincompass.findings.blame import first_origin
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import Mail, Write
from plugincompass.source import tree
from plugincompass.source.call_graph import function_around
from plugincompass.source.inputs import key_of
from plugincompass.source.plugin_source import Spot

TEXT_GAINS_SLASHES = FindingType(
    "text_gains_slashes",
    "behaviour",
    "error",
    "A text that was typed with an apostrophe or a quote comes back with a backslash before it.",
    "WordPress adds slashes to $_POST and $_GET. Pass each value through wp_unslash() first.",
)
TEXT_LOSES_SLASHES = FindingType(
    "text_loses_slashes",
    "behaviour",
    "error",
    "A text comes back without a backslash that was typed, with u00e9 in place of an accent, or "
    "not at all. It is a warning if only a typed backslash is lost, in one of WordPress's own functions.",
    "Remove slashes only once. The functions that store posts and meta remove them too, so pass "
    "what you give them through wp_slash().",
)
WORD = token_for("typed")
TYPED = f'{WORD} O\'Né "a" C:\\dir'
# As it stands in a query, which escapes the apostrophe and the backslash once more.
_STORED_WITH_SLASH = f"{WORD} O\\\\\\'"
_GAINED = re.compile(rf"{WORD} O\\+'")
_ACCENT_LOST = re.compile(rf"{WORD} O'Nu00e9")
_LOST = re.compile(rf'{WORD} O\'Né "?a"? C:dir')
_UNSLASHING = ("stripslashes", "stripslashes_deep", "wp_unslash")


@dataclass(frozen=True)
class Typing(Change):
    """The journey's last action types the text, or looks for it after `sending` has."""

    is_ordinary: ClassVar[bool] = False
    sending: Action | None = None
    # Whether it looks where plain words came back.
    was_shown: bool = False


def stored_with_slash(trace: Trace) -> list[Write]:
    return [write for write in trace.own_writes if _STORED_WITH_SLASH in write.query]


@rule(Typing)
def text_changed(trace: Trace) -> Iterator[Suspicion]:
    change = trace.action.change
    assert isinstance(change, Typing)
    key = (change.sending or trace.action).key
    sent = next((one for one in trace.history if one.action.key == key), None)
    places: list[tuple[str, list[str]]] = [
        ("a mail", [plain(mail.text) for mail in trace.records.of(Mail)]),
        (f"the {trace.action.label}" if change.sending else "its answer", _texts_shown(trace)),
    ]
    for where, texts in places if sent else ():
        matches = (p.search(text) for p in (_GAINED, _ACCENT_LOST, _LOST) for text in texts)
        if sent and (found := next(filter(None, matches), None)):
            is_gained, came = found.re is _GAINED, found[0].removeprefix(f"{WORD} ")
            typed = "O'Né" if found.re is not _LOST else TYPED.removeprefix(f"{WORD} ")
            came += "Né" * is_gained
            message = f"{typed}, sent by the {sent.action.label}, comes back as {came} in {where}."
            kind = TEXT_GAINS_SLASHES if is_gained else TEXT_LOSES_SLASHES
            origin, doubt = (_where_gained(sent), None) if is_gained else _where_lost(sent, trace)
            shown = f"{WORD} O\\" if is_gained else found[0][-5:]
            proof: dict[str, Any] = {"not_contains": [shown]}
            proof = {"mail_contains": [TYPED]} if where == "a mail" else proof
            fault = Fault(kind, origin, message, doubt=doubt if found.re is _LOST else None)
            yield Suspicion(fault, proof={"assertions": proof}, legs=1 + bool(change.sending))
            return


@rule(Typing)
def text_vanished(trace: Trace) -> Iterator[Suspicion]:
    """Its control sends plain words, which must be stored in the same places and come back."""
    change = trace.action.change
    assert isinstance(change, Typing)
    sent = trace_of(change.sending, trace) if change.sending and change.was_shown else None
    is_gone = trace.is_sound and trace.page.status == 200 and WORD not in trace.page.text
    # Others may not be shown what awaits approval.
    if not (sent and is_gone and trace.action.user == ADMINISTRATOR):
        return
    written = rewritten(sent.action.scenario, lambda _, text: text.replace(TYPED, WORD))
    plain_one = replace(sent.action, scenario=written)

    def has_other_cause(control: Trace) -> bool:
        other = trace_of(plain_one, control)
        is_stored_alike = other and _tables(other) == _tables(sent)
        return not (is_stored_alike and WORD in control.page.text)

    if any(WORD in write.query for write in sent.own_writes):
        journey = tuple(plain_one if one.key == sent.action.key else one for one in trace.journey)
        message = (
            f"{TYPED.removeprefix(WORD).strip()}, sent by the {sent.action.label}, is stored but "
            f"does not come back in the {trace.action.label}. A text with no quotes does."
        )
        yield Suspicion(
            Fault(TEXT_LOSES_SLASHES, _storing(sent), message),
            [Control(journey, disproved_if(has_other_cause))],
            {"assertions": {"contains": [WORD]}},
            legs=2,
        )


def _tables(trace: Trace) -> set[tuple[str, str]]:
    return {(write.table, write.key) for write in trace.own_writes}


def _texts_shown(trace: Trace) -> list[str]:
    """A script or a hidden field may rightly hold an escaped text."""
    page = trace.page
    if not (page.is_html and WORD in page.text):
        return []
    fields = page.document.css(":is(textarea, input:not([type=hidden])):not([readonly])")
    return [visible_text(page.text), *(f.attributes.get("value") or f.text() for f in fields)]


def _storing(sent: Trace) -> Origin:
    holding = (write for write in sent.own_writes if WORD in write.query)
    records = (*stored_with_slash(sent), *holding, *sent.records.of(Mail))
    own = (o for o in (sent.blame.of_stack(one.stack) for one in records) if o.source == "plugin")
    return next(own, of_callback(sent.blame, sent.action.callback))


def _where_gained(sent: Trace) -> Origin:
    """The last line before the write that takes a typed field from the request with its slashes."""
    keys = {key_of(name) for name, text in sent.sent if WORD in text}
    records = (*stored_with_slash(sent), *sent.records.of(Mail))
    frames = (sent.blame.of_frame(frame) for one in records[:1] for frame in one.stack)
    for file, line in ((o.file, o.line) for o in frames if o.source == "plugin"):
        if file and line and (node := sent.source.node_at(file, line)):
            function = function_around(Spot(file, node)).node
            reads = (read for key in keys for read in reads_of(key, function))
            lines = [tree.line_of(read) for read in reads if _keeps_slashes(read)]
            # PHP gives a call's first line, and its arguments may follow.
            statement = tree.statement_of(node)
            end = line if statement.child_by_field_name("body") else statement.end_point.row + 1
            if before := [one for one in lines if one <= end]:
                return Origin("plugin", file, max(before))
    return _storing(sent)


def _keeps_slashes(read: Node) -> bool:
    call = tree.enclosing(read, *tree.CALLS)
    while call and tree.called_name(call) not in (*_UNSLASHING, "isset", "empty"):
        call = tree.enclosing(call, *tree.CALLS)
    return not call and tree.text(read).startswith("$_")


def _where_lost(sent: Trace, shown: Trace) -> tuple[Origin, Doubt | None]:
    losing = [write for write in sent.writes if WORD in write.query and "C:dir" in write.query]
    if losing and losing[0] not in sent.own_writes:
        return first_origin(unslashing_in(sent)) or _storing(sent), Doubt.LITTLE_HARM
    if losing:
        is_cores = re.fullmatch(r"\w+meta|posts|comments|terms|users", losing[0].table)
        return _storing(sent), Doubt.LITTLE_HARM if is_cores else None
    return first_origin(unslashing_in(shown)) or _storing(sent), None


def unslashing_in(trace: Trace) -> list[Spot]:
    """The calls that ran, and took slashes from something other than the request."""
    calls = trace.source.calls(*_UNSLASHING)
    return that_ran(trace, (call for call in calls if b"$_" not in (call.node.text or b"")))
