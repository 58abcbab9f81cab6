"""The plugin's pages in a browser."""

from functools import partial
from typing import TYPE_CHECKING

from plugincompass.checks.html import visible_text
from plugincompass.checks.inspections.in_browser.screens import MOST_SCREENS, known_screens
from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.site.request import DASHBOARD, Page, Request
from plugincompass.checks.site.step import Step
from plugincompass.models.visual import VisualTest

if TYPE_CHECKING:
    from plugincompass.checks.browser.tab import BrowserResources


@inspection("browser-pages", "crash", "after pages", needs=("browser mode",), reads_pages=True)
async def browser_pages(session: AuditSession) -> None:
    """Opens the plugin's pages, with screenshots, and the front page, a post and the dashboard."""
    from plugincompass.checks.inspections.in_browser.inserted_blocks import as_inserted

    found = (
        screen.request
        for screen in known_screens(session)
        if screen.is_own and not screen.is_linked
    )
    own = list(filter(None, (as_inserted(session, page) for page in found)))
    pages = [*own, Request("/"), Request("/hello-world/"), DASHBOARD]
    assert session.audit.browser
    for request in session.at_most(MOST_SCREENS, pages, "pages in the browser"):
        # This also makes the pages that hold a shortcode or block. One that fails is already reported.
        page = None if session.audit.site_map.has_hung else await Step(session).request(request)
        name = f"{request.url} in the browser"
        if page and page.status == 200 and page.is_html:
            is_shown = request in own if own else await _is_changed(session, request, page)
            look = partial(_look, session.audit.browser, request, is_shown)
            await session.exercise(name, look)
        else:
            session.skip(name, "it is no working page")


async def _is_changed(session: AuditSession, request: Request, page: Page) -> bool:
    """Then one of WordPress's pages is all that a plugin without screens has to show."""
    bare = await Step(session, without_plugin=True).request(request)
    return visible_text(bare.text) != visible_text(page.text)


async def _look(browser: "BrowserResources", request: Request, is_shown: bool, step: Step) -> None:
    from plugincompass.checks.browser.runner import drive

    test = VisualTest(name=f"Audit {request.url}", url=request.url, user=request.user)
    await drive(step, browser, test, shows_a_pass=is_shown)
