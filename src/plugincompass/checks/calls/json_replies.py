"""A reply that claims to be JSON must parse."""

import re
from contextlib import suppress

from plugincompass.checks.calls.steering import code_of
from plugincompass.checks.scenarios.json_paths import NotThere, parse_json
from plugincompass.checks.site.ending import is_json
from plugincompass.checks.site.request import Page
from plugincompass.checks.site.retelling import with_keys
from plugincompass.checks.site.session import head_and_tail
from plugincompass.checks.site.step import Step
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.php_messages import Cause, parse_message
from plugincompass.findings.records import Callback, EarlyOutput, PhpError, SqlError, WpDie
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


def report_broken_json(step: Step, page: Page, callback: Callback, label: str) -> None:
    # A database error may be printed only because this is a test site.
    is_cut_or_spoilt = page.truncated or page.records.has_crash or page.records.of(SqlError)
    if is_cut_or_spoilt or "content-disposition" in page.headers or not page.text.strip():
        return
    with suppress(NotThere):
        parse_json(page.text)
        return
    text = page.text.strip()
    has_stray_zero = text.endswith("0") and is_json(text[:-1])
    if not (_says_json(page) or (has_stray_zero and not _expects_zero(step, callback))):
        return
    # That has a finding of its own, at the line that prints.
    causes = {parse_message(error.message).cause for error in page.records.of(PhpError)}
    if (page.records.of(EarlyOutput) or Cause.HEADERS_SENT in causes) and not has_stray_zero:
        return
    origin = step.session.blame.of_callback(callback)
    cause = "The handler returns, so WordPress adds a 0."
    if not has_stray_zero:
        origin, cause = _printer(step, text, callback) or origin, "It holds other output."
    message = (
        f"The reply to {label} is not valid JSON. {cause} It is: {head_and_tail(text, 120, 60)}"
    )
    # This asks only that the reply parses.
    told = with_keys(step.scenarios, assertions={"json_absent": ["stray_output"]})
    step.report(Fault(JSON_BROKEN, origin, message, reproduce=step.reproduction(told)))


def _says_json(page: Page) -> bool:
    """Once output has begun, wp_send_json() cannot set the content type."""
    frames = (frame for record in page.records.of(WpDie) for frame in record.stack)
    return page.headers.get("content-type", "").lower().startswith("application/json") or any(
        frame.function.startswith("wp_send_json") for frame in frames
    )


def _expects_zero(step: Step, callback: Callback) -> bool:
    """Some scripts cut WordPress's 0 off before they parse."""
    action = re.sub("^wp_ajax_(nopriv_)?", "", callback.hook).encode(errors="replace")
    files = step.session.plugin.files.values()
    return any(action in text and _DROPS_LAST_CHARACTER.search(text) for text in files)


def _printer(step: Step, text: str, callback: Callback) -> Origin | None:
    """The statement whose words start the reply, or else the callback's only dump."""
    start, stray = code_of(step.session, callback), re.split(r'[{\[]"', text)[0]
    dumps = []
    for file, function in reachable(step.session.source, start) if start and stray else ():
        for node in tree.find_all(function, "echo_statement", "print_intrinsic", *tree.CALLS):
            called, here = tree.called_name(node), Origin("plugin", file, tree.line_of(node))
            if called in ("var_dump", "print_r") and len(tree.arguments(node)) == 1:
                dumps.append(here)
            elif node.type not in tree.CALLS or called == "printf":
                words = (tree.text(n).strip() for n in tree.within(node, "string_content"))
                if any(len(word) > 2 and stray.startswith(word[:12]) for word in words):
                    return here
    return dumps[0] if len(dumps) == 1 else None
