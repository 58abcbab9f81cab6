"""The plugin's inline scripts and event handlers that cannot run, seen without a browser.

It needs no control, since it counts only code that stands in the plugin's files as it is.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.checks.site.request import Page
from plugincompass.findings import types
from plugincompass.findings.blame import Blame
from plugincompass.findings.fault import Fault
from plugincompass.findings.inline_code import (
    SYNTAX_ERROR,
    SYNTAX_HINT,
    written_in_part,
    written_whole,
)
from plugincompass.findings.records import Rendered
from plugincompass.source.script_syntax import certain_mistake

_EVENTS = "click dblclick change input submit load focus blur keyup keydown mouseover mouseout"
_HANDLERS = [f"on{event}" for event in _EVENTS.split()]
_JAVASCRIPT = ("", "module", "text/javascript", "application/javascript")
# Longer scripts are data, and reading them on each of the audit's pages would slow it.
_LONGEST_SCRIPT = 20_000
_mistake_in = lru_cache(maxsize=256)(certain_mistake)


@rule()
def broken_inline_script(trace: Trace) -> Iterator[Suspicion]:
    return map(Suspicion, broken_inline_code(trace.page, trace.blame, is_made_up=True))


def _inline_code(html: str) -> Iterator[tuple[str, str]]:
    """Each script's or handler's code, after the handler's name."""
    tree = LexborHTMLParser(html)
    tree.strip_tags(["noscript", "template"])
    for script in tree.css("script:not([src])"):
        if (script.attributes.get("type") or "").lower() in _JAVASCRIPT:
            yield "", script.text()
    for node in tree.css(", ".join(f"[{name}]" for name in _HANDLERS)):
        yield from ((name, code) for name in _HANDLERS if (code := node.attributes.get(name)))


def broken_inline_code(page: Page, blame: Blame, *, is_made_up: bool) -> Iterator[Fault]:
    """On a page that we made up, only code that no input has a part in counts."""
    is_document = page.is_html and re.match(r"\s*<!doctype", page.text, re.I)
    if page.truncated or not is_document:
        return
    rendered = [] if is_made_up else [r for r in page.records.of(Rendered) if r.callback.own]
    for name, code in _inline_code(page.text):
        if len(code) > _LONGEST_SCRIPT or not (mistake := _mistake_in(code)):
            continue
        # With its quotes, since a handler that a stray quote cuts short is the start of a sound one.
        forms = [f"{name}={quote}{code}{quote}" for quote in "\"'"] if name else [code]
        wholes = (written_whole(form, mistake.line, blame) for form in forms)
        origin, line = next(filter(None, wholes), None), code.split("\n")[mistake.line - 1]
        if not origin and any((name, code) in _inline_code(r.message) for r in rendered):
            origin = written_in_part(forms if name else [line, f"<script>{code}"], blame)
        if origin:
            what = f"An {name} attribute" if name else "An inline script"
            message = f"{what} has a SyntaxError, since {mistake.words}: {line.strip()[:200]}"
            yield Fault(types.JS_EXCEPTION, origin, message, SYNTAX_HINT, SYNTAX_ERROR)
