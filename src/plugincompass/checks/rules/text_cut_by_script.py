"""A script that puts a text into its request without encoding it. Its own request shows that."""

from collections.abc import Iterator
from dataclasses import dataclass

from plugincompass.checks.actions.action import Change
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.checks.rules.saved_values import VALUE_LOST
from plugincompass.findings.fault import Fault

AFTER_TEXT = " & Sons"
_HINT = "Build the request with URLSearchParams, or pass each value through encodeURIComponent()."


@dataclass(frozen=True)
class WithAmpersand(Change):
    """In a browser, each of our texts is typed with AFTER_TEXT behind it."""

    is_ordinary = False


@rule(WithAmpersand)
def text_cut_by_script(trace: Trace) -> Iterator[Suspicion]:
    for exchange in (exchange for use in trace.uses for exchange in use.exchanges):
        # What follows the sign has become a field of its own.
        request = exchange.request
        is_cut = any(name == AFTER_TEXT.partition("&")[2] for name, _ in request.fields)
        if is_cut and exchange.sender:
            message = (
                f"The request {exchange.subject} on the {trace.action.label} loses all of a text "
                "that follows an ampersand."
            )
            fault = Fault(VALUE_LOST, exchange.sender, message, _HINT, exchange.subject)
            yield Suspicion(fault)
