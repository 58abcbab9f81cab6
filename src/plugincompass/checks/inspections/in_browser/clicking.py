"""Clicks the plugin's own controls. What throws is done again on a restored site, as a person would."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from playwright.async_api import Error

from plugincompass.checks.browser.actions import perform, photograph
from plugincompass.checks.browser.browser_findings import gather_errors
from plugincompass.checks.browser.scripts import (
    is_anothers,
    is_refusal,
    report_with_picture,
    script,
)
from plugincompass.checks.forms.sample_values import TOKEN, kind_of, sample_of
from plugincompass.checks.inspections.in_browser.own_markup import (
    NOT_OWN,
    OwnPage,
    open_own_page,
    scenarios_for,
)
from plugincompass.checks.inspections.in_browser.screens import Screen
from plugincompass.checks.inspections.session import AuditSession
from plugincompass.checks.site.request import ScenarioData
from plugincompass.checks.site.step import Step
from plugincompass.findings import types
from plugincompass.findings.browser_errors import BrowserError, browser_fault, is_unexplained
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_set import identity
from plugincompass.findings.records import HttpCall
from plugincompass.models.visual import VisualAction

_MOST_CLICKS = 25
_MOST_FIELDS = 20
_MOST_REPEATS = 4
_MILLISECONDS_TO_ACT = 5000
# Long enough for a short timer, or the end of an animation.
_SECONDS_AFTER_LAST_CLICK = 0.5


@dataclass
class Throw:
    fault: Fault
    fills: list[ScenarioData]
    # The last one threw.
    clicks: list[ScenarioData]
    label: str = ""
    marks: list[str] = field(default_factory=list)


async def click_through(session: AuditSession, screen: Screen) -> None:
    name = f"buttons of the {screen.name}"
    throws = await session.exercise(name, partial(_explore, session, screen))
    known = {identity(fault) for fault in session.log.findings}
    for throw in [s for s in throws or () if identity(s.fault) not in known][:_MOST_REPEATS]:
        fills, clicks = throw.fills, throw.clicks
        # The shortest story first. A control may only show after an earlier click.
        for actions in [fills + clicks[-1:], *[fills + clicks] * (len(clicks) > 1)]:
            repeat = partial(_repeat, session, screen, throw, actions)
            if await session.exercise(name, repeat):
                break
        else:
            session.skip(name, f"it threw, but not when repeated: {throw.fault.message[:120]}")


async def _own_exceptions(page: OwnPage, marks: list[str]) -> list[Fault]:
    """Those since the last call."""
    blame, errors = page.tab.step.session.blame, await gather_errors(page.tab)
    del page.tab.watcher.errors[: len(errors)]
    faults = []
    for error in errors:
        # Words that we typed may not be what a field is for.
        is_ours = TOKEN.search(error.message) or '"Sample ' in error.message or is_refusal(error)
        if error.kind == "exception" and not (is_ours or is_anothers(error, blame)):
            fault = browser_fault(error, blame)
            if marks and is_unexplained(error, fault) and _is_only_with_plugin(error, page):
                fault.origin = page.locate(marks)
            faults.append(fault)
    return [fault for fault in faults if fault.is_plugins or fault.type is types.JS_BLOCKED]


def _is_only_with_plugin(error: BrowserError, page: OwnPage) -> bool:
    """For an inline script or handler, whose line PHP has put together."""
    lines, first = error.page_source.split("\n"), error.stack[0]
    is_inline = first.file == error.page and 0 < first.line <= len(lines)
    return is_inline and lines[first.line - 1].strip() not in page.bare


async def _explore(session: AuditSession, screen: Screen, step: Step) -> list[Throw]:
    found: dict[object, Throw] = {}
    try:
        async with open_own_page(session, step, screen) as page:
            at_load = await _own_exceptions(page, [])
            for fault in at_load:
                report_with_picture(page.tab, fault, b"", scenarios_for(screen, []))
            if page.roots:
                await _click_all(page, found)
            for fault in at_load:
                found.pop(identity(fault), None)
    except (Error, TimeoutError):
        session.leave_untried(
            f"further buttons of the {screen.name}", "the page left or stopped answering"
        )
    return list(found.values())


async def _click_all(page: OwnPage, found: dict[object, Throw]) -> None:
    tab, session = page.tab, page.tab.step.session
    await tab.page.evaluate(script("stay"))
    controls = await tab.page.evaluate_handle(script("controls"), [page.roots, NOT_OWN])
    fills = []
    for empty in (await controls.evaluate("c => c.emptyFields()"))[:_MOST_FIELDS]:
        is_free = empty["type"] in ("text", "textarea", "search")
        value = sample_of(kind_of(empty["name"]) if is_free else empty["type"], empty["name"])
        fills.append({"action": "fill", "selector": empty["selector"], "value": value})
    await controls.evaluate("(c, fills) => c.fill(fills)", fills)
    last = Throw(Fault(types.JS_EXCEPTION, session.blame.main_file, ""), fills, [])

    async def note_exceptions() -> None:
        await tab.settle()
        for fault in await _own_exceptions(page, last.marks):
            found.setdefault(identity(fault), replace(last, fault=fault))

    await note_exceptions()
    for number in range(_MOST_CLICKS + 1):
        if number == _MOST_CLICKS:
            session.log.skipped.append(f"further buttons of the {page.screen.name}: over the limit")
            session.log.untried += 1
            break
        using = controls.evaluate("c => c.useNext()")
        if not (used := await asyncio.wait_for(using, tab.milliseconds() / 1000)):
            break
        clicks = [*last.clicks, used["action"]]
        last = replace(last, clicks=clicks, label=used["label"], marks=used["marks"])
        await note_exceptions()
    if last.clicks:
        await asyncio.sleep(_SECONDS_AFTER_LAST_CLICK)
        await note_exceptions()


async def _repeat(
    session: AuditSession, screen: Screen, throw: Throw, actions: list[ScenarioData], step: Step
) -> bool:
    """Whether it is settled: the same exception came again."""
    with suppress(Error, TimeoutError):
        async with open_own_page(session, step, screen) as page:
            tab, done, outside = page.tab, [], list[str]()
            await tab.page.evaluate(script("stay"))
            blocked_before = await _blocked_calls(step)
            tab.page.on(
                "request",
                lambda r: outside.append(r.url) if r.resource_type in ("xhr", "fetch") else None,
            )
            for action in actions:
                # One that a person could not do, such as a click under a dialog, is left out.
                with suppress(Error):
                    await perform(tab, VisualAction(**action, timeout=_MILLISECONDS_TO_ACT), "")
                    done.append(action)
                    await tab.watcher.wait_until_idle(3)
            await asyncio.sleep(_SECONDS_AFTER_LAST_CLICK)
            await tab.settle()
            faults = await _own_exceptions(page, throw.marks)
            if not (fault := next((f for f in faults if f.subject == throw.fault.subject), None)):
                return False
            if await _blocked_calls(step) > blocked_before or any(
                map(tab.watcher.is_blocked, outside)
            ):
                hint = (
                    "It followed a request to a host that was blocked. List the host in allow_http."
                )
                fault = Fault(
                    types.JS_BLOCKED,
                    replace(fault.origin, source="host"),
                    fault.message,
                    hint,
                    fault.subject,
                )
            if throw.clicks:
                control = throw.label or throw.clicks[-1]["selector"]
                fault.message += f" (on using {control!r}, on the {screen.name})"
            wait = {"action": "wait", "timeout": round(1000 * _SECONDS_AFTER_LAST_CLICK)}
            report_with_picture(
                tab, fault, await photograph(tab), scenarios_for(screen, [*done, wait])
            )
            return True
    return False


async def _blocked_calls(step: Step) -> int:
    calls = (await step.records()).of(HttpCall)
    return sum(call.outcome in ("blocked", "unreachable") for call in calls)
