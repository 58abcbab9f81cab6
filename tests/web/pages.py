"""A browser on the server's pages, and what every page must be like."""

import os
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright

from plugincompass.checks.browser.axe import axe_source
from tests.support import home_cache

DESKTOP, PHONE = {"width": 1200, "height": 800}, {"width": 360, "height": 740}
_SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter((fault) => ["serious", "critical"].includes(fault.impact))
    .map((fault) => [fault.id, fault.nodes[0].html.slice(0, 200), fault.nodes[0].failureSummary])"""


@asynccontextmanager
async def browsing():
    async with async_playwright() as playwright:
        program = shutil.which("chromium-headless-shell")
        browser = await playwright.chromium.launch(executable_path=program)
        page = await browser.new_page(viewport=DESKTOP)
        page.set_default_timeout(60_000)
        troubles = []
        page.on("pageerror", lambda error: troubles.append(error))
        yield page
        assert troubles == []


async def assert_usable(page, name):
    """Set PAGE_PICTURES to a folder to see each page."""
    await page.evaluate(await axe_source(home_cache))
    for size in (PHONE, DESKTOP):
        await page.set_viewport_size(size)
        if folder := os.environ.get("PAGE_PICTURES"):
            await page.screenshot(path=Path(folder, f"{name}-{size['width']}.png"), full_page=True)
        assert await page.evaluate("document.documentElement.scrollWidth") <= size["width"], name
        assert await page.evaluate(_SERIOUS) == [], name


async def unfold(page):
    await page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")
