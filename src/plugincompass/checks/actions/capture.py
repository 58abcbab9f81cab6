"""Values that one scenario reads from its output, for later ones to use as {name}."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urljoin

from pydantic import BaseModel
from selectolax.lexbor import LexborHTMLParser

from plugincompass.checks.actions.output import Output
from plugincompass.checks.html import plain, require_valid_selector
from plugincompass.checks.json_paths import NotThere, as_text, parse_json, value_at
from plugincompass.checks.site.step import Step
from plugincompass.findings.records import Mail, Records
from plugincompass.models.scenario import Capture, Scenario

# Where an empty value means something. Elsewhere it would be a check that cannot fail.
_MAY_BE_EMPTY: dict[str, Any] = {
    **dict.fromkeys(["name", "fields", "data", "json_body", "headers", "args"], True),
    "assertions": {"json_values"},
    "actions": {"__all__": {"value"}},
}


def has_what_it_uses(step: Step, test: BaseModel) -> bool:
    """With the bare placeholder in place of a value, a step could pass by accident."""
    captured = step.session.captured
    written = test.model_dump_json(exclude={"name", "files"})
    needing_text = test.model_dump_json(exclude=_MAY_BE_EMPTY)
    lacking = {
        name: "none" if value is None else "an empty one"
        for name, value in captured.items()
        if (value is None and f"{{{name}}}" in written)
        or (value == "" and f'"{{{name}}}"' in needing_text)
    }
    for name, value in captured.items():
        is_address = value and re.match(r"[a-zA-Z][\w+.-]*:|//", value)
        is_opened = f'"url":"{{{name}}}' in needing_text
        if value and is_address and is_opened and not step.session.client.is_own(value):
            lacking[name] = f"an address outside the site, {value[:200]}"
    for name, came in lacking.items():
        step.fail(f"Expected a value for {{{name}}}; the step that captures it got {came}.")
    captured |= dict.fromkeys(getattr(test, "capture", None) or ()) if lacking else {}
    return not lacking


async def capture_values(step: Step, scenario: Scenario, outputs: Sequence[Output]) -> None:
    for name, capture in (scenario.capture or {}).items():
        sources = mail_in(await step.records()) if capture.source == "mail" else outputs
        try:
            step.session.captured[name] = read_from_first(capture, sources)
        except NotThere as absence:
            step.session.captured[name] = None
            way = capture.json_path or capture.selector or capture.regex
            step.fail(f"Expected {way!r}, to capture {name}; got {absence}.")


def mail_in(records: Records) -> list[Output]:
    """The latest first."""
    return [Output(mail.text) for mail in records.of(Mail)[::-1]]


def read_from_first(capture: Capture, outputs: Sequence[Output]) -> str:
    """From the first output that has it. Raises NotThere."""
    absences = []
    for output in outputs:
        try:
            return read_capture(capture, output)
        except NotThere as absence:
            absences.append(absence)
    raise absences[-1] if absences else NotThere("no mail")


def read_capture(capture: Capture, output: Output) -> str:
    if capture.json_path:
        return as_text(value_at(parse_json(output.text), capture.json_path))
    if capture.regex and (found := re.search(capture.regex, output.text)):
        return next((group for group in found.groups() if group is not None), found[0])
    if capture.selector:
        require_valid_selector(capture.selector)
        for node in LexborHTMLParser(output.text).css(capture.selector):
            if not capture.attribute:
                return plain(node.text())
            if capture.attribute in node.attributes:
                value = node.attributes[capture.attribute] or ""
                is_address = capture.attribute in ("href", "src", "action")
                return urljoin(output.page.url, value) if is_address and output.page else value
    raise NotThere(output.quoted())
