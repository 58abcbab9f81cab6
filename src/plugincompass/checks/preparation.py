"""Gets an audit's site to the state that every check starts from."""

from collections.abc import Sequence

from plugincompass.checks.admin_menu import plugin_page_links, slug_of
from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.inventory import Inventory, Survey
from plugincompass.checks.lifecycle import switch_plugin
from plugincompass.checks.scenarios.command import run_setup
from plugincompass.checks.site.replies import StoredNames
from plugincompass.checks.site.request import DASHBOARD, EMPTY_AJAX, Page, Request
from plugincompass.findings.records import Activated

_REST = Request("/wp-json/wp/v2/types")


async def _start_plugin(session: AuditSession, setup: Sequence[str]) -> bool:
    """Its faults are reported from the scenarios' site."""
    step = session.unjudged()
    await switch_plugin(step, "activate")
    records = await step.records()
    session.observed.take_in(records)
    return bool(records.of(Activated)) and await run_setup(session, setup)


async def prepare_first_site(session: AuditSession, setup: Sequence[str]) -> bool:
    """Also asks WordPress what the plugin has registered."""
    session.audit.stored_before = (await session.call("state", StoredNames, options=[])).names
    if not await _start_plugin(session, setup):
        return False

    def answer(page: Page | None) -> Inventory:
        return (page and page.reply(Inventory)) or Inventory()

    # The dashboard comes first, as it does after a real activation. What a plugin sets up on that
    # visit, such as a capability, shows in the menu only on the next.
    await session.visit_core_page("first dashboard", DASHBOARD)
    front = await session.visit_core_page("front page", _asking(Request("/")))
    dashboard = await session.visit_core_page("dashboard", _asking(DASHBOARD))
    bare = await session.unjudged(without_plugin=True).request(_asking(DASHBOARD))
    links, others = (plugin_page_links(page, session.site.facts.url) for page in (dashboard, bare))
    session.audit.survey = Survey(
        front=answer(front),
        admin=answer(dashboard),
        ajax=answer(await session.visit("admin-ajax", _asking(EMPTY_AJAX))),
        rest=answer(await session.visit("REST API", _asking(_REST))),
        without_plugin=answer(bare),
        own_menu_links=[link for link in links if link not in others],
    )
    return True


async def prepare_further_site(session: AuditSession, setup: Sequence[str]) -> bool:
    """The same requests, so that a check finds the same on either site."""
    if not await _start_plugin(session, setup):
        return False
    step = session.unjudged(session.clock.limit(1 / 6))
    for request in (DASHBOARD, Request("/"), DASHBOARD):
        await step.request(request)
        if (await step.records()).has_crash:
            return False
    return True


async def survey_again(session: AuditSession, when: str) -> None:
    """For the rest of this check: a plugin registers more once it is configured."""
    first = session.audit.survey
    asked = {"front page": Request("/"), "dashboard": DASHBOARD, "ajax": EMPTY_AJAX, "REST": _REST}
    pages = [await session.visit(name + when, _asking(request)) for name, request in asked.items()]
    front, admin, ajax, rest = (
        (page and page.reply(Inventory)) or known
        for page, known in zip(pages, first.views, strict=True)
    )
    slugs = {page.hook for page in admin.admin_pages}
    links = [
        url for url in plugin_page_links(pages[1], session.site.facts.url) if slug_of(url) in slugs
    ]
    session.later_survey = Survey(front, admin, ajax, rest, first.without_plugin, links)


def _asking(request: Request) -> Request:
    return request.with_call("inventory", with_rules=request.url == "/")
