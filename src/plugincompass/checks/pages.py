"""Judging a page about which nobody has said what to expect."""

from dataclasses import replace

from plugincompass.checks.html import visible_text
from plugincompass.checks.site.ending import Ending, Remains, early_ending, is_json
from plugincompass.checks.site.request import ADMINISTRATOR, Page, Request
from plugincompass.checks.site.retelling import with_keys
from plugincompass.checks.site.step import Step
from plugincompass.findings import types
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.records import Deactivated, Exit, Record, Records, Redirect, WpDie

_NOT_HTML = ("/feed/", "/wp-json/")
_DISPENSABLE = (*_NOT_HTML, "/?s=", "/wp-login.php")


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
    if fault := cut_short(step, request, page) or await _failure(step, request, page):
        # No scenario fails by itself on a page that is blank, or holds only a few words.
        if page.status == 200 and page.is_html and not request.url.startswith(_NOT_HTML):
            whole = with_keys(step.scenarios, assertions={"contains": ["</html>"]})
            fault.reproduce = step.reproduction(whole)
        step.report(await _allow_for_closing(step, request, page, fault))


def cut_short(step: Step, request: Request, page: Page) -> Fault | None:
    """The plugin ended a page early, though its status says that all is well."""
    ending = early_ending(page, step.session.blame) if page.status == 200 else None
    return ending.fault(request.url, page) if ending else None


def report_if_broken_off(step: Step, request: Request, page: Page) -> None:
    """For a page with the plugin's own content, which it may refuse with wp_die() or in words."""
    ending = early_ending(page, step.session.blame) if page.status == 200 else None
    if not ending or (page.records.of(WpDie) and ending.remains is not Remains.DUMP):
        return
    if ending.is_never_meant or ending.remains is Remains.NOTHING:
        step.report(ending.fault(step.result.name.removeprefix("Audit: "), page))


async def _failure(step: Step, request: Request, page: Page) -> Fault | None:
    if not (trouble := _trouble(request, page)):
        return None
    records = await step.records()
    async with step.session.control(step) as control:
        trouble_without = _trouble(request, await control.request(request))
    if trouble == trouble_without:
        message = f"{request.url} {trouble}, without the plugin too."
        origin = Origin("core")
        return Fault(types.PAGE_FAILED, origin, message, None, request.url, severity="warning")
    return Fault(
        types.PAGE_FAILED,
        stopped_at(step, records, Redirect if page.redirect_loop else Exit),
        f"{request.url} {trouble}. {visible_text(page.text)[:200]}".strip(),
        subject=request.url,
    )


async def _allow_for_closing(step: Step, request: Request, page: Page, fault: Fault) -> Fault:
    """Closing pages to visitors is what a maintenance, members-only or hardening plugin is for."""
    if not fault.is_plugins or request.user == ADMINISTRATOR or page.redirect_loop:
        return fault
    ending = early_ending(page, step.session.blame)
    if ending and ending.remains is Remains.DUMP:
        return fault
    says_closed = page.status in (401, 403, 404, 410, 503)
    closed = replace(fault, type=types.PAGE_CLOSED, hint=None)
    if request.url.startswith(_DISPENSABLE) and (says_closed or _is_switched_off(page, ending)):
        return replace(closed, severity="note")
    is_refusal = says_closed or (ending and ending.remains is Remains.REFUSAL)
    if is_refusal and await _administrator_gets(step, request):
        return replace(closed, severity="note")
    return closed if says_closed else fault


def _is_switched_off(page: Page, ending: Ending | None) -> bool:
    if ending:
        return not (ending.is_never_meant or ending.is_in_content)
    # wp_die() and a REST error both answer 500, unless they are given a status.
    return bool(page.records.of(WpDie)) or is_json(page.text)


async def _administrator_gets(step: Step, request: Request) -> bool:
    asking = replace(request, user=ADMINISTRATOR)
    page = await step.session.unjudged(step.limit).request(asking)
    is_broken = not page.status or page.records.has_crash
    return not (is_broken or _trouble(asking, page) or cut_short(step, asking, page))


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
