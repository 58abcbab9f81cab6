"""Judging a page about which nobody has said what to expect."""

from plugincompass.checks.html import visible_text
from plugincompass.checks.site.request import ADMINISTRATOR, Page, Request
from plugincompass.checks.site.step import Step
from plugincompass.findings import types
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.records import Deactivated, Record, Records, Redirect, WpDie

_DISPENSABLE = ("/feed/", "/?s=", "/wp-json/", "/wp-login.php")


def stopped_at(step: Step, records: Records, *also: type[Record]) -> Origin:
    """The plugin's line that ended the request or switched the plugin off."""
    blame = step.session.blame
    origins = (blame.of_stack(record.stack) for record in records.of(WpDie, Deactivated, *also))
    return next((origin for origin in origins if origin.source == "plugin"), blame.main_file)


async def judge_page(step: Step, request: Request, page: Page) -> None:
    if await step.breakage():
        return
    records = await step.records()
    if any(record.plugin == step.session.plugin.basename for record in records.of(Deactivated)):
        message = "The plugin deactivated itself, so nothing of it can be tested."
        step.report(Fault(types.PLUGIN_INACTIVE, stopped_at(step, records), message))
        return
    if not (trouble := _trouble(request, page)):
        return
    async with step.session.control(step) as control:
        trouble_without = _trouble(request, await control.request(request))
    if trouble == trouble_without:
        message = f"{request.url} {trouble}, without the plugin too."
        step.report(
            Fault(types.PAGE_FAILED, Origin("core"), message, None, request.url, severity="warning")
        )
        return
    # Closing the site to visitors is what a maintenance or members-only plugin is for.
    is_closed = page.status in (401, 403, 404, 410, 503)
    # wp_die() is the usual way to switch these off, and it answers 500.
    is_closed |= request.url.startswith(_DISPENSABLE) and bool(records.of(WpDie))
    step.report(
        Fault(
            types.PAGE_CLOSED if is_closed and request.user != ADMINISTRATOR else types.PAGE_FAILED,
            stopped_at(step, records, *([Redirect] if page.redirect_loop else [])),
            f"{request.url} {trouble}. {visible_text(page.text)[:200]}".strip(),
            subject=request.url,
        )
    )


def _trouble(request: Request, page: Page) -> str | None:
    if page.redirect_loop:
        return "redirects for ever"
    if page.status >= 400:
        return f"answers HTTP {page.status}"
    if page.status == 200 and not page.text.strip():
        return "is blank"
    if request.user == ADMINISTRATOR and page.is_login:
        return "sends the administrator to the login page"
    return None
