"""The pages that the plugin adds to wp-admin."""

from functools import partial

from plugincompass.checks.audit_session import AuditSession, load
from plugincompass.checks.html import visible_text
from plugincompass.checks.inventory import AdminPage
from plugincompass.checks.registry import check
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import ADMINISTRATOR, Request
from plugincompass.checks.site.step import Step
from plugincompass.findings import types
from plugincompass.findings.fault import Fault


@check("admin-pages", "crash", seconds=45)
async def admin_pages(session: AuditSession) -> None:
    """Opens up to 20 of the plugin's admin pages as administrator."""
    pages = sorted(session.survey.admin.admin_pages, key=lambda page: not page.listed)
    for page in session.at_most(20, pages, "admin pages"):
        # A page that no menu lists is reached by links, with arguments.
        rule = None if page.listed else evidence.probe(session.source, page)
        await session.exercise(f"admin page {page.hook}", partial(_open, page), rule)
        if page.listed:
            session.add_own_page(Request(page.url, user=ADMINISTRATOR))


async def _open(page: AdminPage, step: Step) -> None:
    answer = await load(step, Request(page.url, user=ADMINISTRATOR))
    has_failed = answer.status >= 400 or answer.redirect_loop
    if page.listed and has_failed and not (await step.records()).has_crash:
        what = "redirects for ever" if answer.redirect_loop else f"answers HTTP {answer.status}"
        message = f"The admin page {page.hook} {what}. {visible_text(answer.text)[:200]}"
        hint = "Check the capability and slug that it is registered with."
        origin = step.session.blame.of_callback(page)
        step.report(Fault(types.PAGE_FAILED, origin, message, hint, page.hook))
