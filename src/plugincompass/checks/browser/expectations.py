"""The assertions of a visual test, each of which waits for the page."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

from playwright.async_api import Error

from plugincompass.checks.browser.actions import refuse_if_malformed, visible
from plugincompass.checks.browser.tab import Tab
from plugincompass.checks.html import plain
from plugincompass.models.visual import VisualAssertions

_SECONDS_TO_LOOK = 5
_OUTLINE = """() => {
  const parts = 'h1, h2, h3, form, input, select, textarea, button, [role=alert], .notice, .error, '
    + 'main a, #wpbody-content a, main [class], #wpbody-content [id]';
  const describe = (node) => {
    let name = node.localName + (node.id ? '#' + node.id : '');
    name += [...node.classList].slice(0, 2).map((word) => '.' + word).join('');
    if (node.getAttribute('name')) name += `[name="${node.getAttribute('name')}"]`;
    const label = node.type === 'submit' && node.value || node.childElementCount < 2 && node.innerText;
    const text = (label || '').trim().replace(/\\s+/g, ' ').slice(0, 50);
    return name + (text ? ` "${text}"` : '') + (node.checkVisibility() ? '' : ' (hidden)');
  };
  const nodes = [...document.querySelectorAll(parts)].filter((node) => node.type !== 'hidden'
    && !node.closest('#wpadminbar, #adminmenumain, #screen-meta, #screen-meta-links, footer')
    && !(node.matches('div, span') && /^(wp-block-|is-layout|entry-)/.test(node.className)));
  return [`title "${document.title}"`, ...new Set(nodes.map(describe))].slice(0, 30).join('\\n');
}"""


async def outline(tab: Tab) -> str:
    """What the page holds, in the terms that a selector would use."""
    try:
        parts = await asyncio.wait_for(tab.page.evaluate(_OUTLINE), _SECONDS_TO_LOOK)
    except (Error, TimeoutError):
        parts = "(the page does not respond)"
    return f"The page at {tab.page.url} holds:\n{parts}"


async def unmet(tab: Tab, expected: VisualAssertions) -> list[str]:
    """All must hold at one moment; they share one timeout."""
    checks: list[Callable[[], Awaitable[str | None]]] = [
        *(partial(_is_visible, tab, selector) for selector in expected.visible),
        *(partial(_is_hidden, tab, selector) for selector in expected.hidden),
        *(partial(_shows_text, tab, text) for text in expected.text_contains),
    ]
    give_up = time.monotonic() + tab.milliseconds() / 1000
    while True:
        try:
            async with asyncio.timeout(max(give_up - time.monotonic(), _SECONDS_TO_LOOK)):
                failures = [failure for check in checks if (failure := await check())]
        except TimeoutError:
            return ["Expected a page that responds; got one that is frozen."]
        # A navigation took the page away between two looks.
        except Error as error:
            refuse_if_malformed(error, ", ".join([*expected.visible, *expected.hidden]))
            tab.refuse_if_trouble()
            failures = [f"The page could not be read: {error.message.splitlines()[0]}"]
        if not failures or time.monotonic() > give_up:
            return failures
        await asyncio.sleep(0.05)


async def _is_visible(tab: Tab, selector: str) -> str | None:
    if await visible(tab, selector).count():
        return None
    matches = await tab.page.locator(selector).count()
    return f"Expected {selector!r} to be visible; got {f'{matches} hidden' if matches else 'no match'}."


async def _is_hidden(tab: Tab, selector: str) -> str | None:
    is_shown = await visible(tab, selector).count()
    return f"Expected {selector!r} to be hidden; got a visible match." if is_shown else None


async def _shows_text(tab: Tab, text: str) -> str | None:
    # innerText applies text-transform, which the test's author cannot be expected to know.
    shown = plain(await tab.page.evaluate(_SHOWN_TEXT))
    if plain(text).casefold() in shown.casefold():
        return None
    return f"Expected the text {text!r}; got {shown[:300]!r}."


_SHOWN_TEXT = """() => [
  document.body?.innerText ?? '',
  ...[...document.querySelectorAll('input[type=submit], input[type=button]')]
    .filter((button) => button.checkVisibility()).map((button) => button.value),
].join(' ')"""
