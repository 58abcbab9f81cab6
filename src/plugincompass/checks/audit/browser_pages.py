"""The plugin's pages in a browser."""

from functools import partial
from typing import TYPE_CHECKING

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import DASHBOARD, Request
from plugincompass.checks.site.step import Step
from plugincompass.models.visual import VisualTest

if TYPE_CHECKING:
    from plugincompass.checks.browser.tab import BrowserResources

_FIND_PAGES = ("rewrite-rules", "admin-pages", "shortcodes", "blocks", "block-editor")


@check("browser-pages", "crash", needs=("browser",), after=_FIND_PAGES, seconds=90)
async def browser_pages(session: AuditSession) -> None:
    """Opens the front page, a post, the dashboard and the plugin's pages, 12 in all, with screenshots."""
    from plugincompass.checks.browser.inserted_blocks import as_inserted

    found = (page for id in _FIND_PAGES for page in session.observed.own_pages.get(id, []))
    own = filter(None, (as_inserted(session, page) for page in found))
    pages = [Request("/"), Request("/hello-world/"), DASHBOARD, *own]
    assert session.audit.browser
    for request in session.at_most(12, pages, "pages in the browser"):
        # This also makes the pages that hold a shortcode or block. One that fails is already reported.
        page = None if session.observed.hangs else await session.unjudged().request(request)
        name = f"{request.url} in the browser"
        if page and page.status == 200 and page.is_html:
            # PHP's side of these pages has been judged, knowing which calls were made up.
            look = partial(_look, session.audit.browser, request)
            await session.exercise(name, look, evidence.nothing)
        else:
            session.skip(name, "it is no working page")


async def _look(browser: "BrowserResources", request: Request, step: Step) -> None:
    from plugincompass.checks.browser.runner import drive

    test = VisualTest(name=f"Audit {request.url}", url=request.url, user=request.user)
    await drive(step, browser, test)
