"""Shortcodes and blocks in a page: bare, and with the attributes that they declare."""

import json
import re
from collections.abc import Callable
from functools import partial
from itertools import islice

from plugincompass.checks.audit_session import AuditSession, as_user, load
from plugincompass.checks.calls.attributes import attributes_of, renderer_of
from plugincompass.checks.calls.steering import has_more_to_reach
from plugincompass.checks.calls.values import Value, Values, trust_by_key, variations
from plugincompass.checks.calls.widgets import render_widgets
from plugincompass.checks.inventory import Block
from plugincompass.checks.scenarios.shortcode import page_holding
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, Request
from plugincompass.checks.site.step import Step
from plugincompass.findings.records import Callback
from plugincompass.findings.site_limits import unanswered_calls
from plugincompass.source.dependence import Trust

__all__ = ["attributes_of", "render_blocks", "render_shortcodes", "render_widgets"]

_MOST_VARIATIONS = 6


async def render_shortcodes(session: AuditSession, when: str = "") -> None:
    existing = [shortcode for shortcode in session.survey.front.shortcodes if shortcode.exists]
    chosen = session.at_most(20, existing, "shortcodes")
    for shortcode in chosen:
        content, rule = f"[{shortcode.hook}]", evidence.bare_call(session.source, shortcode)
        for user in (ANONYMOUS, ADMINISTRATOR):
            if user == ANONYMOUS or not when or has_more_to_reach(session, shortcode):
                request = page_holding(content, user, [shortcode.hook])
                await session.visit_own_page(f"shortcode {content}{when}", request, rule)
        if not when:
            session.add_own_page(page_holding(content, ANONYMOUS, [], keep=True))
    for shortcode in chosen:
        write = partial(shortcode_text, shortcode.hook, encloses=shortcode.parameters > 1)
        await _vary(session, shortcode, f"shortcode [{shortcode.hook}]", write, when)


async def render_blocks(session: AuditSession, when: str = "") -> None:
    blocks = [block for block in session.survey.front.blocks if block.stands_alone]
    blocks = [b for b in blocks if not when or has_more_to_reach(session, renderer_of(session, b))]
    chosen = session.at_most(12, blocks, "blocks")
    for block in chosen:
        content, rule = block_text(block.name, {}), evidence.bare_call(session.source)
        request = page_holding(content, ANONYMOUS, [block.name])
        await session.visit_own_page(f"block {block.name}{when}", request, rule)
        if not when:
            session.add_own_page(page_holding(content, ANONYMOUS, [], keep=True))
    for block in chosen:
        if renderer_of(session, block):
            await _vary(
                session, block, f"block {block.name}", partial(block_text, block.name), when
            )


def shortcode_text(tag: str, values: Values, *, encloses: bool = False) -> str:
    """A shortcode has no way to escape quotes or brackets, so such values are left out."""
    texts = {name: str(value.sent) for name, value in values.items()}
    written = "".join(f' {n}="{t}"' for n, t in texts.items() if not re.search(r'["\[\]<\\]', t))
    return f"[{tag}{written}]" + (f"Some words.[/{tag}]" if encloses else "")


def block_text(name: str, values: Values) -> str:
    given = json.dumps({key: value.sent for key, value in values.items()})
    # As the editor does, so that no value ends the comment.
    given = re.sub(r"[<>]|-(?=-)", lambda found: f"\\u{ord(found[0]):04x}", given)
    return f"<!-- wp:{name} {given} /-->" if values else f"<!-- wp:{name} /-->"


async def _vary(
    session: AuditSession,
    subject: Callback | Block,
    label: str,
    write: Callable[[Values], str],
    when: str,
) -> None:
    callback, values = renderer_of(session, subject), attributes_of(session, subject)
    tag = subject.name if isinstance(subject, Block) else subject.hook
    known = {name: value for name, value in values.items() if value.trust > Trust.GUESSED}
    tries = [(" with attributes", known)] if known or write({}).endswith(f"[/{tag}]") else []
    tries += islice(variations(known), _MOST_VARIATIONS)
    # An id may open the way to more code.
    ids = {name: value for name, value in values.items() if str(value.sent) == "1"}
    if ids.keys() - known.keys():
        tries.append((" with an id", known | ids))
    for number, (detail, given) in enumerate(tries):
        is_due = not when and (not number or isinstance(subject, Block))
        if is_due or has_more_to_reach(session, callback):
            left_out = {name: Value(None, Trust.GUESSED) for name in values if name not in given}
            request = page_holding(write(given), ANONYMOUS, [tag])
            work = partial(_render, session, request, given | left_out)
            await session.exercise(as_user(label + detail + when, request), work, evidence.nothing)


async def _render(session: AuditSession, request: Request, values: Values, step: Step) -> None:
    page = await load(step, request)
    step.evidence = await session.probe_rule()
    if not unanswered_calls(page.records, session.blame):
        # A page is all that a shortcode or block is given, so nothing else can be missing.
        rest = min((Trust.FITTING, *(value.trust for value in values.values())))
        trust = trust_by_key(values)
        step.evidence = evidence.with_input(session.source, step.evidence, trust, rest)
