"""Whether this machine's browser works, for the health checks."""

import time

from playwright.async_api import Error

from plugincompass.checks.browser.launcher import Launcher
from plugincompass.models.events import ignore_event
from plugincompass.models.settings import Settings

# A server checks each minute, which is too often to start a browser.
_SECONDS_THAT_A_PROOF_LASTS = 600
_proofs: dict[object, tuple[float, str]] = {}


async def working_version(settings: Settings) -> str:
    """Raises what stands in the way. The browser is its own, so none stays behind in an idle server."""
    key = (settings.visual_browser, settings.browser_path, settings.browser_headless)
    if key not in _proofs or time.monotonic() > _proofs[key][0] + _SECONDS_THAT_A_PROOF_LASTS:
        launcher = Launcher(settings)
        try:
            version = await _draw_a_page(launcher)
        finally:
            await launcher.close()
        _proofs[key] = (time.monotonic(), version)
    return _proofs[key][1]


async def _draw_a_page(launcher: Launcher) -> str:
    await launcher.obtain(ignore_event)
    async with launcher.context() as context:
        try:
            page = await context.new_page()
            await page.set_content("<p>PluginCompass")
            await page.screenshot()
        except Error as error:
            raise launcher.missing(error.message.splitlines()[0]) from error
        return context.browser.version if context.browser else ""
