"""Asking WordPress what the plugin has registered."""

from plugincompass.checks.admin_menu import plugin_page_links, slug_of
from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.inventory import Inventory, Survey
from plugincompass.checks.site.request import DASHBOARD, EMPTY_AJAX, Page, Request

_REST = Request("/wp-json/wp/v2/types")


async def survey_site(session: AuditSession) -> None:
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
