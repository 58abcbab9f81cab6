"""The plugin's own markup, as axe-core judges it."""

import asyncio
from functools import partial

from plugincompass.checks.inspections.in_browser.screens import Screen, own_screens
from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.site.request import CALL_HEADER
from plugincompass.checks.site.step import Step
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.models.problems import HostError

INACCESSIBLE = FindingType(
    "inaccessible_markup",
    "accessibility",
    "warning",
    "The plugin's markup breaks a rule of WCAG 2.1 at level A or AA, as axe-core tests it.",
    "Change the element as the rule says.",
)
_SECONDS_TO_FETCH = 25


@inspection(
    "accessible-markup", "accessibility", "after pages", needs=("browser mode",), reads_pages=True
)
async def accessible_markup(session: AuditSession) -> None:
    """Runs axe-core on the plugin's own markup, on up to 16 screens."""
    from plugincompass.checks.browser.axe import axe_source

    if not (screens := own_screens(session)):
        return
    assert session.audit.browser
    cache = session.audit.browser.settings.cache_dir
    try:
        axe = await asyncio.wait_for(axe_source(cache), _SECONDS_TO_FETCH)
    except (HostError, TimeoutError) as error:
        cause = (
            error.message[:200] if isinstance(error, HostError) else "npm did not answer in time"
        )
        session.audit.site_map.report.not_run.append(
            f"accessible-markup: it needs axe-core. {cause}"
        )
        session.log.is_complete = False
        return
    for screen in screens:
        name = f"accessibility of the {screen.name}"
        await session.exercise(name, partial(_examine, session, screen, axe))


async def _examine(session: AuditSession, screen: Screen, axe: str, step: Step) -> None:
    from playwright.async_api import Error

    from plugincompass.checks.browser.actions import open_url
    from plugincompass.checks.browser.own_markup import own_page, without_plugin
    from plugincompass.checks.browser.tab import open_tab
    from plugincompass.checks.inspections.in_browser.violations import own_violations

    request = screen.request
    if CALL_HEADER in request.headers:
        await step.request(request)
    assert session.audit.browser
    bare = await without_plugin(session.audit.browser, step, request, is_own=screen.is_own)
    try:
        async with open_tab(session.audit.browser, step, request.user) as tab:
            await open_url(tab, request.url)
            await tab.settle()
            page = await own_page(tab, bare, screen.callback, is_own=screen.is_own)
            for found in await own_violations(page, axe):
                where = f"{found.selector}, on the {screen.name}"
                message = f"{found.help} ({found.rule}): {where}. {found.html[:200]}"
                origin = page.locate(found.marks)
                step.report(Fault(INACCESSIBLE, origin, message, found.advice, found.rule))
            tab.refuse_if_trouble()
    except (Error, TimeoutError):
        session.leave_untried(
            f"accessibility of the {screen.name}", "the page left or stopped answering"
        )
