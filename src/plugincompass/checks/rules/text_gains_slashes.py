"""An apostrophe that comes back with a backslash, in a page, a field or a mail.

It needs no control: the text is our own, and was typed without one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from plugincompass.checks.actions.action import Action, Change
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.forms.parsing import forms_in
from plugincompass.checks.forms.sample_values import token_for
from plugincompass.checks.html import plain, visible_text
from plugincompass.checks.rules.locating import of_callback
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Mail

TEXT_GAINS_SLASHES = FindingType(
    "text_gains_slashes",
    "behaviour",
    "error",
    "A text that was typed with an apostrophe or a quote comes back with a backslash before it.",
    "WordPress adds slashes to $_POST and $_GET. Pass each value through wp_unslash() first.",
)
_START = f"{token_for('typed')} O"
TYPED = f"{_START}'Né"
_SLASHED = f"{_START}\\'"
# As it stands in a query, which escapes the apostrophe and the backslash once more.
STORED_WITH_SLASH = f"{_START}\\\\\\'"


@dataclass(frozen=True)
class Typing(Change):
    """The journey's last action types the text, or looks for it after `sending` has."""

    is_ordinary: ClassVar[bool] = False
    sending: Action | None = None


@rule(Typing)
def text_gains_slashes(trace: Trace) -> Iterator[Suspicion]:
    change = trace.action.change
    assert isinstance(change, Typing)
    key = (change.sending or trace.action).key
    sent = next((one for one in trace.history if one.action.key == key), None)
    proof: dict[str, Any]
    if any(_SLASHED in plain(mail.text) for mail in trace.records.of(Mail)):
        where, proof = "a mail", {"mail_contains": [TYPED]}
    elif shows_slash(trace):
        where, proof = f"the {trace.action.label}", {"not_contains": [_SLASHED[:-1]]}
    else:
        return
    if sent:
        message = f"O'Né, sent by the {sent.action.label}, comes back as O\\'Né in {where}."
        fault = Fault(TEXT_GAINS_SLASHES, _origin(sent), message)
        yield Suspicion(fault, proof={"assertions": proof}, legs=1 + bool(change.sending))


def shows_slash(trace: Trace) -> bool:
    """A script or a hidden field may rightly hold an escaped text."""
    page = trace.page
    if not (page.is_html and _SLASHED[:-1] in page.text):
        return False
    controls = (c for form in forms_in(page.text, page.url) for c in form.controls if c.is_editable)
    texts = [visible_text(page.text), *(value for control in controls for value in control.values)]
    return any(_SLASHED in text for text in texts)


def _origin(sent: Trace) -> Origin:
    writes = (write for write in sent.own_writes if STORED_WITH_SLASH in write.query)
    stacks = [record.stack for record in (*writes, *sent.records.of(Mail))]
    own = (origin for origin in map(sent.blame.of_stack, stacks) if origin.source == "plugin")
    return next(own, of_callback(sent.blame, sent.action.callback))
