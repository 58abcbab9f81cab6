"""The block editor in a tab."""

import asyncio
from contextlib import suppress
from typing import Any

from playwright.async_api import Error, JSHandle
from pydantic import BaseModel

from plugincompass.checks.browser.actions import open_url
from plugincompass.checks.browser.browser_findings import gather_errors
from plugincompass.checks.browser.scripts import script
from plugincompass.checks.browser.tab import Tab
from plugincompass.findings.browser_errors import BrowserError, thrown

NEW_POST = "/wp-admin/post-new.php"
_LOADING_MILLISECONDS = 60_000
_IS_READY = """() => document.querySelector('.editor-error-boundary') || (
    document.querySelector('iframe[name=editor-canvas]')?.contentDocument ?? document
).querySelector('.is-root-container')"""


class Registration(BaseModel):
    """A call of registerBlockType() or registerPlugin()."""

    library: str
    name: str
    stack: str
    accepted: bool


class Contents(BaseModel):
    registered: list[str] = []
    # The script by which PHP tells this screen of the blocks that it registered.
    declared: str = ""
    calls: list[Registration] = []
    scripts: list[str] = []
    notices: list[str] = []


class BlockState(BaseModel):
    is_there: bool
    attributes: dict[str, Any] = {}
    markup: str = ""
    # The blocks that show the editor's crash warning.
    crashed: list[str] = []
    # Whether the whole editor has crashed.
    is_down: bool = False
    # What save() threw, with its stack.
    thrown: str | None = None
    # How its saved markup differs from what it would save after a reload.
    invalid: str | None = None
    # What was just done to one of its controls, and that control's label.
    action: dict[str, str] | None = None
    label: str = ""


class Editor:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.url = NEW_POST
        self.contents = Contents()
        self.is_stuck = self.is_classic = False
        self._functions: JSHandle | None = None

    async def open(self, url: str) -> str | None:
        """Gives the reason why the editor did not open, if it did not."""
        page, timeout = self.tab.page, self.tab.milliseconds(_LOADING_MILLISECONDS)
        if page.url == "about:blank":
            self.url = url
            await page.add_init_script(script("registrations"))
        try:
            status = await open_url(self.tab, url, timeout)
            if status >= 400 or not await page.locator("body.block-editor-page").count():
                self.is_classic = bool(await page.locator("form#post").count())
                return f"{url} does not show the block editor (HTTP {status})"
            await page.wait_for_function(_IS_READY, timeout=timeout, polling=100)
            self._functions = await page.evaluate_handle(script("editor"))
            self.contents = Contents(**await self.call("openPanels"))
        except (Error, TimeoutError):
            self.tab.refuse_if_trouble()
            self.tab.refuse_if_time_was_short()
            self.is_stuck = True
            return "the block editor did not finish loading"
        return None

    async def call(self, name: str, *arguments: Any) -> Any:
        assert self._functions
        calling = self._functions.evaluate(
            "(functions, [name, given]) => functions[name](...given)", [name, list(arguments)]
        )
        return await asyncio.wait_for(calling, self.tab.milliseconds() / 1000)

    async def state_after(self, name: str, *arguments: Any) -> BlockState:
        return BlockState(**await self.call(name, *arguments))

    async def new_errors(self) -> list[BrowserError]:
        """Since the last call. React catches what a component throws, and only logs it."""
        errors = await gather_errors(self.tab)
        del self.tab.watcher.errors[: len(errors)]
        for number, error in enumerate(errors):
            if error.kind == "console" and "/react-dom" in error.stack[0].file:
                caught = thrown(error.message)
                if caught.stack[0].file and not caught.message.startswith("Warning:"):
                    caught.blocked_scripts = error.blocked_scripts
                    errors[number] = caught
        # The log of an invalid block quotes its markup, and is told of in other words.
        return [error for error in errors if not error.message.startswith("Block validation")]

    async def picture(self) -> bytes:
        with suppress(Error):
            return await self.tab.page.screenshot(timeout=self.tab.milliseconds(10_000))
        return b""
