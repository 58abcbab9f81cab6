"""What a step did, as lines of text for each kind of change."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.html import plain, visible_lines
from plugincompass.checks.json_paths import NotThere, as_text, leaves, parse_json
from plugincompass.checks.site.request import Page
from plugincompass.checks.site.step_record import StepRecord
from plugincompass.findings.records import HttpCall, Mail
from plugincompass.models.result import ChangeKind

_MOST_LINES, _LONGEST_LINE = 2000, 4000
_ASSET_VERSION = re.compile(r"(\.(?:css|js))\?ver=[\w.-]+")
LinesByKind = dict[ChangeKind, list[str]]


def record_of(trace: Trace) -> StepRecord:
    page = trace.page if trace.pages else None
    printed = None if page else trace.output.text
    name, url = f"Audit: {trace.action.name}", trace.blame.site.url
    return StepRecord(name, url, page, trace.records, trace.stored, printed)


def lines_of(step: StepRecord, version: str) -> LinesByKind:
    """`version` is the plugin's, which WordPress shows in its list of plugins."""
    found: LinesByKind = {
        "status": [_status(step)],
        "json": [],
        "text": [],
        "write": [*_stored(step)],
        "mail": [line for mail in step.records.of(Mail) for line in _mail(mail)],
        "call": [line for call in outside_calls(step) for line in _call(call)],
    }
    if page := step.page:
        try:
            found["json"] = _values(parse_json(page.text))
        except NotThere:
            found["text"] = _shown(page, step.rendered)
        if "page=" not in page.url and "/wp-admin/" in page.url:
            found["text"] = [
                line.replace(f"Version {version}", "Version") for line in found["text"]
            ]
    found["text"] += filter(None, map(plain, (step.printed or "").splitlines()))

    def lasting(line: str) -> str:
        return _ASSET_VERSION.sub(r"\1", without_site(line[:_LONGEST_LINE], step))

    return {kind: [*map(lasting, lines[:_MOST_LINES])] for kind, lines in found.items()}


def without_site(text: str, step: StepRecord) -> str:
    """Each site has another address."""
    for form in (step.site_url, step.site_url.replace("/", "\\/"), quote(step.site_url, safe="")):
        text = text.replace(form, "{site_url}")
    return text


def outside_calls(step: StepRecord) -> list[HttpCall]:
    """Not those that WordPress makes to learn of its own updates."""
    calls = (call for call in step.records.of(HttpCall) if not call.url.startswith(step.site_url))
    return [call for call in calls if urlsplit(call.url).hostname != "api.wordpress.org"]


def _status(step: StepRecord) -> str:
    if step.records.has_crash:
        return "a crash"
    parts = [] if step.exit_code is None else [f"exit status {step.exit_code}"]
    if page := step.page:
        leaves_for = page.headers.get("location") or (page.url if page.earlier else "")
        place = leaves_for.partition("?")[0].removeprefix(step.site_url)
        parts.insert(
            0, f"HTTP {page.status}" + f", redirected to {place or '/'}" * bool(leaves_for)
        )
    return ", ".join(parts) or ("passed" if step.has_passed else "failed")


def _values(value: Any, path: str = "") -> list[str]:
    """A text keeps its quotes, so that a number which became one is a change."""
    return [f"{at}: {json.dumps(one, ensure_ascii=False)}" for at, one in leaves(value, path)]


def _shown(page: Page, rendered: str | None) -> list[str]:
    if page.is_html:
        return visible_lines(page.text if rendered is None else rendered)
    is_file = "\0" in page.text or not page.request_id
    return [] if is_file else [*filter(None, map(plain, page.text.splitlines()))]


def _stored(step: StepRecord) -> Iterator[str]:
    for (table, key), value in step.stored.items():
        name = f"option {key}" if table == "options" else f"{table} {key}".strip()
        # A database gives numbers as text, whichever was written.
        yield from (f"{at}: {as_text(one)}" for at, one in leaves(value, name))


def _mail(mail: Mail) -> list[str]:
    body = mail.body or mail.text
    head = [f"To: {mail.to}", f"Subject: {mail.subject}"] * bool(mail.to)
    lines = visible_lines(body) if "</" in body else filter(None, map(plain, body.splitlines()))
    return [*head, *lines, *(f"Attachment: {name}" for name in mail.attachments)]


def _call(call: HttpCall) -> list[str]:
    address, _, query = call.url.partition("?")
    try:
        body = _values(parse_json(call.body))
    except NotThere:
        body = _fields(call.body) or call.body.splitlines()
    return [f"{call.method} {address}", *_fields(query), *body]


def _fields(encoded: str) -> list[str]:
    return [f"{name}: {value}" for name, value in sorted(parse_qsl(encoded))]
