"""A reply that claims to be JSON and does not parse. The reply is all the evidence there is."""

import re
from collections.abc import Iterator
from contextlib import suppress

from plugincompass.checks.actions.action import ANY_ANSWER
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.json_paths import NotThere, parse_json
from plugincompass.checks.rules.endings import is_json
from plugincompass.checks.rules.locating import code_of, of_callback
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.checks.site.request import Page
from plugincompass.checks.site.session import head_and_tail
from plugincompass.findings import types
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import SqlError, WpDie
from plugincompass.source import tree
from plugincompass.source.call_graph import reachable

JSON_BROKEN = FindingType(
    "json_broken",
    "behaviour",
    "error",
    "A REST or ajax reply is meant to be JSON, but other output keeps it from being parsed.",
    "Print nothing but the JSON. End an ajax handler with `wp_send_json()`, and return the data "
    "from a REST callback.",
)
_DROPS_LAST_CHARACTER = re.compile(rb"slice\(\s*0\s*,\s*-1|\(\s*0\s*,[^)]*length\s*-\s*1|/0\$/")


@rule()
def json_broken(trace: Trace) -> Iterator[Suspicion]:
    page, action, text = trace.page, trace.action, trace.page.text.strip()
    if action.kind != "call" or not text or "content-disposition" in page.headers:
        return
    # A database error may be printed only because this is a test site.
    if page.truncated or not trace.is_sound or page.records.of(SqlError) or trace.lacked_service:
        return
    with suppress(NotThere):
        parse_json(page.text)
        return
    has_stray_zero = text.endswith("0") and is_json(text[:-1])
    if not (_says_json(page) or (has_stray_zero and not _expects_zero(trace))):
        return
    origin = of_callback(trace.blame, action.callback)
    cause = "The handler returns, so WordPress adds a 0."
    if not has_stray_zero:
        # That has a finding of its own, at the line that prints.
        if any(fault.type is types.EARLY_OUTPUT for fault in trace.faults):
            return
        origin, cause = _printer(trace, text) or origin, "It holds other output."
    # A refusal in plain words lacks only the right content type.
    is_refusal = page.status >= 400 and not re.search(r'[{\[]"', text)
    doubt = action.doubt or (Doubt.LITTLE_HARM if is_refusal else None)
    message = f"The reply to {action.name} is not valid JSON. {cause} It is: {head_and_tail(text, 120, 60)}"
    # This asks only that the reply parses.
    proof = {"assertions": ANY_ANSWER | {"json_absent": ["stray_output"]}}
    yield Suspicion(Fault(JSON_BROKEN, origin, message, doubt=doubt), proof=proof)


def _says_json(page: Page) -> bool:
    """Once output has begun, wp_send_json() cannot set the content type."""
    frames = (frame for record in page.records.of(WpDie) for frame in record.stack)
    return page.headers.get("content-type", "").lower().startswith("application/json") or any(
        frame.function.startswith("wp_send_json") for frame in frames
    )


def _expects_zero(trace: Trace) -> bool:
    """Some scripts cut WordPress's 0 off before they parse."""
    action = dict(trace.sent).get("action", "").encode(errors="replace")
    files = trace.source.plugin.files.values()
    return any(action in text and _DROPS_LAST_CHARACTER.search(text) for text in files)


def _printer(trace: Trace, text: str) -> Origin | None:
    """The statement whose words start the reply, or else the callback's only dump."""
    start, stray = code_of(trace.source, trace.action.callback), re.split(r'[{\[]"', text)[0]
    dumps = []
    for file, function in reachable(trace.source, start) if start and stray else ():
        for node in tree.find_all(function, "echo_statement", "print_intrinsic", *tree.CALLS):
            called, here = tree.called_name(node), Origin("plugin", file, tree.line_of(node))
            if called in ("var_dump", "print_r") and len(tree.arguments(node)) == 1:
                dumps.append(here)
            elif node.type not in tree.CALLS or called == "printf":
                words = (tree.text(n).strip() for n in tree.within(node, "string_content"))
                if any(len(word) > 2 and stray.startswith(word[:12]) for word in words):
                    return here
    return dumps[0] if len(dumps) == 1 else None
