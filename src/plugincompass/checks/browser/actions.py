"""The actions of a visual test."""

import asyncio
import mimetypes
import re
from fnmatch import fnmatchcase
from urllib.parse import unquote

from playwright.async_api import Error, FilePayload, Locator

from plugincompass.checks.browser.outcomes import download, judge_result, wait_for_value
from plugincompass.checks.browser.tab import Tab
from plugincompass.checks.forms.sample_files import file_of
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.visual import VisualAction

_TALLEST_SCREENSHOT = 4000
_BAD_REQUEST = re.compile(
    r"while parsing (css )?selector|not a valid (selector|XPath)|Unknown engine|Unknown key"
    r"|Page\.evaluate: SyntaxError(?!.*JSON)"
)


def visible(tab: Tab, selector: str) -> Locator:
    """Themes often hold a hidden copy of a control, so the first visible match is the one meant."""
    return tab.page.locator(selector).filter(visible=True).first


def refuse_if_malformed(error: Error, what: object) -> None:
    if _BAD_REQUEST.search(error.message):
        raise InvalidRequest(
            "invalid_action",
            f"The browser cannot read `{what}`: {error.message.splitlines()[0][:300]}",
            "Correct the selector, key or script.",
        ) from error


async def open_url(tab: Tab, url: str, timeout: float | None = None) -> int:
    address = tab.step.session.client.within_site(url)
    response = await tab.page.goto(address, timeout=tab.milliseconds(timeout))
    return response.status if response else 200


async def photograph(tab: Tab, selector: str | None = None) -> bytes:
    page = tab.page
    if selector:
        return await visible(tab, selector).screenshot(timeout=tab.milliseconds())
    width = page.viewport_size["width"] if page.viewport_size else 1280
    return await page.screenshot(
        full_page=True,
        clip={"x": 0, "y": 0, "width": width, "height": _TALLEST_SCREENSHOT},
        timeout=tab.milliseconds(),
    )


async def perform(tab: Tab, action: VisualAction, test: str) -> str | None:
    """Any action but goto, whose answer the caller judges. Gives what was not as expected."""
    timeout, value = tab.milliseconds(action.timeout), action.value or ""
    target = visible(tab, action.selector or ":root")
    match action.action:
        case "click":
            await target.click(timeout=timeout)
        case "hover":
            await target.hover(timeout=timeout)
        case "fill":
            await target.fill(value, timeout=timeout)
        case "check":
            await target.set_checked(value != "false", timeout=timeout)
        case "select":
            await target.select_option(value, timeout=timeout)
        case "press" if action.selector:
            await target.press(value, timeout=timeout)
        case "press":
            await tab.page.keyboard.press(value)
        case "evaluate":
            result = await asyncio.wait_for(_evaluate(tab, value), timeout / 1000)
            return judge_result(tab, action, result)
        case "upload":
            await _upload(tab, action, timeout)
        case "download":
            return await download(tab, target, action, timeout)
        case "screenshot":
            await tab.settle()
            image = await photograph(tab, action.selector)
            tab.resources.screenshots.add(action.name or value or test, image, tab.page.url, test)
        case "wait":
            return await _wait(tab, action, timeout)
    return None


async def _upload(tab: Tab, action: VisualAction, timeout: float) -> None:
    """A file field is often hidden behind a button that opens the chooser."""
    file, selector = file_of(action.file or ""), action.selector or ""
    kind = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
    payload = FilePayload(name=file.name, mimeType=kind, buffer=file.content)
    matches = tab.page.locator(selector)
    await matches.first.wait_for(state="attached", timeout=timeout)
    fields = matches.and_(tab.page.locator("input[type=file]"))
    if await fields.count():
        shown = fields.filter(visible=True)
        field = (shown if await shown.count() else fields).first
        await field.set_input_files(payload, timeout=timeout)
        return
    async with tab.page.expect_file_chooser(timeout=timeout) as opening:
        await visible(tab, selector).click(timeout=timeout)
    await (await opening.value).set_files(payload, timeout=timeout)


async def _evaluate(tab: Tab, script: str) -> object:
    try:
        return await tab.page.evaluate(script)
    except Error as error:
        if re.search("Illegal return|return not in function|await is only valid", error.message):
            return await _evaluate(tab, f"async () => {{\n{script}\n}}")
        # A script that submits a form takes its own page away.
        if "context was destroyed" not in error.message:
            raise
        return None


async def _wait(tab: Tab, action: VisualAction, timeout: float) -> str | None:
    if action.url:
        wanted = unquote(tab.step.session.client.absolute(action.url))
        await tab.page.wait_for_url(lambda url: url_matches(unquote(url), wanted), timeout=timeout)
    if action.expect is not None:
        return await wait_for_value(tab, action, timeout)
    if action.selector:
        await visible(tab, action.selector).wait_for(timeout=timeout)
    if not (action.url or action.selector):
        await asyncio.sleep((action.timeout or 0) / 1000)
    return None


def url_matches(url: str, wanted: str) -> bool:
    """The same page, whatever query, fragment or trailing slash it has gained. `*` is anything."""
    if "*" in wanted:
        return fnmatchcase(url, re.sub(r"([?\[])", r"[\1]", wanted).replace("/**", "*", 1) + "*")
    path, _, query = wanted.partition("?")
    actual_path, _, actual_query = (url if "#" in wanted else url.partition("#")[0]).partition("?")
    has_query = set(filter(None, query.split("&"))) <= set(actual_query.split("&"))
    return actual_path.rstrip("/") == path.rstrip("/") and has_query
