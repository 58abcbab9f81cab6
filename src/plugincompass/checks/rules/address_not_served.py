"""After a save, the page links to an address that only new rewrite rules would serve.

Its control flushes the rules before it follows the link.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from plugincompass.checks.actions.action import Action, Change, command, joined, legs_of
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.locating import that_ran
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, rule
from plugincompass.checks.rules.sending import LINK_FAILED
from plugincompass.findings.blame import first_origin
from plugincompass.findings.fault import Fault
from plugincompass.source.wordpress import REWRITE_REGISTRARS

_HINT = (
    "The request that saves has already added the old address's rule. Add the new rule before you "
    "flush, or delete the option rewrite_rules, so that the next request makes the rules anew."
)


@dataclass(frozen=True)
class NewAddress(Change):
    """The journey saves a part of an address, opens the page again, and follows its link there."""

    is_ordinary: ClassVar[bool] = False


@rule(NewAddress)
def address_not_served(trace: Trace) -> Iterator[Suspicion]:
    if trace.page.status != 404 or not trace.action.continues or trace.action.kind != "other":
        return
    *before, following = legs_of(trace.journey)
    flushing = Action(
        "flushing the rules", "other", trace.action.check, command("wp rewrite flush")
    )
    flushed = (*joined(before), flushing, *following)
    source, saves = trace.source, (one for one in trace.history if one.action.kind == "form")
    flushes = that_ran(next(saves), source.calls("flush_rewrite_rules"))
    origin = first_origin([*flushes, *source.calls(*REWRITE_REGISTRARS)]) or trace.blame.main_file
    message = f"After a save, the {trace.action.label} answers 404 until the rules are flushed."
    fault = Fault(LINK_FAILED, origin, message, _HINT)
    control = Control(flushed, disproved_if(lambda other: other.page.status != 200))
    yield Suspicion(fault, [control], legs=2)
