"""The actions that look at what came: a field's value, a download and a script's result."""

import asyncio
import json
import time
from pathlib import Path

from playwright.async_api import Locator

from plugincompass.checks.browser.tab import Tab
from plugincompass.findings import types
from plugincompass.findings.fault import Fault, Origin
from plugincompass.models.visual import VisualAction

_MOST_BYTES = 20 * 1024 * 1024
# The first is the one to show. A list's choice may be given by its label too.
_VALUES = """(field) => {
  if (['checkbox', 'radio'].includes(field.type)) return [String(field.checked)];
  if (!field.matches('input, select, textarea, output')) return [];
  return [field.value, ...[...field.selectedOptions ?? []].flatMap((o) => [o.value, o.label])];
}"""


async def wait_for_value(tab: Tab, action: VisualAction, timeout: float) -> str | None:
    """A hidden field counts where no match is visible."""
    give_up = time.monotonic() + timeout / 1000
    matches = tab.page.locator(action.selector or "")
    while True:
        shown = matches.filter(visible=True)
        field = (shown if await shown.count() else matches).first
        values = await field.evaluate(_VALUES, timeout=timeout)
        if action.expect in values:
            return None
        if not values:
            return "it matches an element that is no field"
        if time.monotonic() > give_up:
            return f"expected the value {action.expect!r}, got {values[0][:200]!r}"
        await asyncio.sleep(0.05)


async def download(tab: Tab, target: Locator, action: VisualAction, timeout: float) -> str | None:
    await target.click(timeout=timeout, trial=True)
    try:
        async with asyncio.timeout(timeout / 1000):
            async with tab.page.expect_download(timeout=0) as coming:
                await target.click(timeout=0)
            file = await coming.value
            if failure := await file.failure():
                return f"the download broke off ({failure})"
    except TimeoutError:
        return "the click brought no download in time"
    if action.name and file.suggested_filename != action.name:
        return f"expected a file named {action.name!r}, got {file.suggested_filename!r}"
    content = await asyncio.to_thread(_start_of, await file.path())
    if not content:
        return f"{file.suggested_filename} is empty"
    if action.expect and action.expect.encode() not in content:
        start = content[:300].decode(errors="replace")
        return f"expected {action.expect!r} in {file.suggested_filename}, got {start!r}"
    return None


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_MOST_BYTES)


def judge_result(tab: Tab, action: VisualAction, result: object) -> str | None:
    if action.expect is None:
        if result is False:
            message = f"`{action}` gave false, which fails nothing."
            hint = "To check its result, add expect: true to the action, or expect: false."
            tab.step.report(Fault(types.SCENARIO_WEAK, Origin("request"), message, hint, message))
        return None
    shown = result
    if not isinstance(shown, str):
        shown = json.dumps(result, ensure_ascii=False, separators=(",", ":"), default=str)
    return None if shown == action.expect else f"expected {action.expect!r}, got {shown[:200]!r}"
