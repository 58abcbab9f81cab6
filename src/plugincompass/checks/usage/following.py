"""Following one of the plugin's links, and judging where it leads."""

from dataclasses import replace

from plugincompass.checks.audit_session import AuditSession, as_user, load
from plugincompass.checks.pages import report_if_broken_off
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import Page
from plugincompass.checks.site.step import Step
from plugincompass.checks.usage.links import Link
from plugincompass.checks.usage.refusals import Attempt, refusal_of
from plugincompass.checks.usage.screens import (
    Screen,
    View,
    needs_outside_service,
    report_if_looping,
    rule_for,
    view_of,
)
from plugincompass.checks.uses import plugins_writes, target_of
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType

LINK_FAILED = FindingType(
    "link_failed",
    "behaviour",
    "error",
    "One of the plugin's own links, such as a row's action, is refused or leads nowhere.",
    "Make the link's nonce, action and page agree with the code that handles it.",
)


def _stores_more(session: AuditSession, page: Page, before: Page) -> bool:
    """A link that looks like a tab's may still change something, and then lead back."""
    after, usual = (
        set(map(target_of, plugins_writes(one.first.records, session.blame)))
        for one in (page, before)
    )
    return bool(after - usual) and (bool(page.earlier) or "notice-success" in page.text)


async def open_link(
    session: AuditSession, start: View, link: Link, screen: Screen, when: str = ""
) -> View | None:
    async def work(step: Step) -> View | None:
        request = screen.request.with_headers({"Referer": start.page.url})
        page = await load(step, request)
        has_acted = _stores_more(session, page, start.page)
        if has_acted:
            step.pages[0] = (link.request(start.screen, has_acted=True), page)
        if link.is_action or has_acted:
            name = f"the link {link.text!r} on the {start.screen.name}"
            session.audit.uses.note(step, "link", name, screen.callback)
        step.evidence = await rule_for(step, screen)
        if link.is_scripted:
            step.evidence = evidence.probe(session.source)
        elif await needs_outside_service(step):
            session.skip(f"the rest of {screen.name}", "it needs an outside service")
        elif not (await step.records()).has_crash:
            report_if_looping(step, page, screen.name)
            sent = replace(request, fields=[*link.query.items()])
            attempt = Attempt(step, start, sent, page, session.survey.hooks)
            if refusal := refusal_of(attempt):
                message = f"The link {link.text!r} on the {start.screen.name} {refusal.what}"
                fault = Fault(LINK_FAILED, refusal.origin, message, refusal.hint, screen.name)
                fault.reproduce = step.reproduction(refusal.proof(step.scenarios))
                step.report(fault)
            elif not link.is_action:
                report_if_broken_off(step, request, page)
        # It is no screen to come back to.
        return None if has_acted else await view_of(step, screen, page)

    before = None if link.is_action else await session.checkpoint("link")
    view = await session.exercise(as_user(screen.name + when, screen.request), work)
    if before and not view:
        session.restore(before)
    return view
