"""The pages that the plugin adds to wp-admin."""

from functools import partial

from plugincompass.checks.admin_menu import slug_of
from plugincompass.checks.audit_session import AuditSession, load
from plugincompass.checks.html import visible_text
from plugincompass.checks.inventory import AdminPage
from plugincompass.checks.pages import report_if_broken_off
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR, Page, Request
from plugincompass.checks.site.step import Step
from plugincompass.findings import types
from plugincompass.findings.fault import Fault


@check("admin-pages", "crash", seconds=45)
async def admin_pages(session: AuditSession) -> None:
    """Opens up to 20 of the plugin's admin pages as administrator, by the menu's own links."""
    registered = {page.hook: page for page in session.survey.admin.admin_pages}
    links = session.survey.own_menu_links
    listed = set(map(slug_of, links))
    # A page that no menu lists is reached by links, with arguments.
    hidden = [
        p.url
        for slug, p in registered.items()
        if p.exists and "#" not in slug and slug not in listed
    ]
    for url in session.at_most(20, [*links, *hidden], "admin pages"):
        request, slug = Request(url, user=ADMINISTRATOR), slug_of(url)
        if url in links:
            await session.exercise(
                f"admin page {slug}", partial(_open, request, registered.get(slug))
            )
            session.add_own_page(request)
        else:
            rule = await session.probe_rule(registered.get(slug))
            await session.exercise(f"admin page {slug}", partial(_try, request), rule)


async def _try(request: Request, step: Step) -> Page:
    return await step.request(request)


async def _open(request: Request, registered: AdminPage | None, step: Step) -> None:
    page, blame, slug = await load(step, request), step.session.blame, slug_of(request.url)
    report_if_broken_off(step, request, page)
    if (page.status < 400 and not page.redirect_loop) or (await step.records()).has_crash:
        return
    what = "redirects for ever" if page.redirect_loop else f"answers HTTP {page.status}"
    origin = blame.of_callback(registered) if registered and registered.own else blame.of_name(slug)
    message = f"The admin page {slug} {what}. {visible_text(page.text)[:200]}"
    hint = "Check the capability and slug that it is registered with."
    step.report(Fault(types.PAGE_FAILED, origin or blame.main_file, message, hint, slug))
