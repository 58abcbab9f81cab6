"""One browser for the whole process, replaced if it crashes."""

import asyncio
import os
import shutil
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import platformdirs
from playwright.async_api import Browser, BrowserContext, Error, async_playwright

from plugincompass.hosts.packages.chromium import packaged_chromium
from plugincompass.hosts.proxy import Proxy
from plugincompass.models.events import Emit
from plugincompass.models.problems import HostError
from plugincompass.models.settings import Settings
from plugincompass.storage.shared_resources import shared

# More pages at once only slow each other towards their timeouts.
MOST_CONTEXTS = 4
_SECONDS_TO_CLOSE = 15
_PROGRAMS = {
    "chromium": (
        *("chromium-headless-shell", "chrome-headless-shell"),
        *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable"),
    ),
    "firefox": ("firefox-esr", "firefox"),
}
_TO_START = ("PATH", "TMPDIR", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH")
_FOR_A_WINDOW = ("DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")
_PACKAGES = {"chromium": "chromium-headless-shell", "firefox": "firefox-esr"}


def crashed() -> HostError:
    return HostError(
        "browser_crashed", "The browser crashed.", "Check the machine's memory, then run again."
    )


class Launcher:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._contexts = asyncio.Semaphore(MOST_CONTEXTS)
        self._starting: asyncio.Task[Browser] | None = None
        self._held = AsyncExitStack()
        self._fetched: Path | None = None
        self._fetched_env: dict[str, str] = {}

    async def obtain(self, emit: Emit) -> None:
        """Fetches a headless Chromium, if that is what is wanted and this machine has none."""
        settings = self._settings
        if settings.visual_browser != "chromium" or not settings.browser_headless:
            return
        if self._installed() or _has_playwrights_chromium():
            return
        if found := await packaged_chromium(settings.cache_dir, emit):
            self._fetched, self._fetched_env = found

    def start(self) -> asyncio.Task[Browser]:
        """Returns at once, so that the browser starts while the site is made."""
        task = self._starting
        if task is None or (task.done() and (task.exception() or not task.result().is_connected())):
            task = self._starting = asyncio.create_task(self._launch())
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return task

    async def started(self) -> None:
        with self._noticing_death(starting := self.start()):
            await asyncio.shield(starting)

    @contextmanager
    def _noticing_death(self, starting: asyncio.Task[Browser]) -> Iterator[None]:
        try:
            yield
        # Playwright raises a bare Exception when its own driver has died.
        except Exception as error:
            has_lost_driver = type(error) is Exception
            if not (has_lost_driver or (isinstance(error, Error) and "closed" in error.message)):
                raise
            if has_lost_driver and self._starting is starting:
                self._starting = None
            raise crashed() from error

    @asynccontextmanager
    async def context(self, **options: Any) -> AsyncIterator[BrowserContext]:
        async with self._contexts:
            with self._noticing_death(starting := self.start()):
                context = await (await asyncio.shield(starting)).new_context(**options)
                try:
                    yield context
                finally:
                    with suppress(Exception):
                        await asyncio.wait_for(asyncio.shield(context.close()), _SECONDS_TO_CLOSE)

    async def _launch(self) -> Browser:
        await self._stop()
        playwright = await self._held.enter_async_context(async_playwright())
        # What the browser asks for by itself, such as updates, goes nowhere.
        proxy = await self._held.enter_async_context(Proxy().listening())
        name = self._settings.visual_browser
        launch = partial(
            playwright[name].launch,
            headless=self._settings.browser_headless,
            proxy={"server": proxy.address},
            env=self._environment(),
            **self._program(),
        )
        browser = None
        # Chromium's own sandbox refuses root, and needs namespaces that a container may not give.
        if name == "chromium" and os.geteuid() != 0:
            with suppress(Error):
                browser = await launch(chromium_sandbox=True)
        try:
            browser = browser or await launch()
        except Error as error:
            raise self.missing(error.message.splitlines()[0]) from error
        self._held.push_async_callback(browser.close)
        return browser

    def _environment(self) -> dict[str, Any]:
        """None of the caller's secrets. Its home only keeps the list of fonts between runs."""
        home = self._settings.cache_dir / "browser-home"
        home.mkdir(parents=True, exist_ok=True)
        needed = {*_TO_START, *(() if self._settings.browser_headless else _FOR_A_WINDOW)}
        window = (
            {}
            if self._settings.browser_headless
            else {"XAUTHORITY": str(Path.home() / ".Xauthority")}
        )
        inherited = {name: os.environ[name] for name in needed & os.environ.keys()}
        return {"HOME": str(home), "LANG": "C.UTF-8", **window, **inherited, **self._fetched_env}

    def _installed(self) -> Path | str | None:
        settings = self._settings
        names = _PROGRAMS.get(settings.visual_browser, ())
        usable = (name for name in names if settings.browser_headless or "headless" not in name)
        return settings.browser_path or next(filter(None, map(shutil.which, usable)), None)

    def _program(self) -> dict[str, Any]:
        settings = self._settings
        options: dict[str, Any] = {}
        if settings.visual_browser == "chromium":
            # Else WebRTC sends UDP past the proxy. The headless shell spells the switch otherwise.
            options["args"] = [
                f"--{force}webrtc-ip-handling-policy=disable_non_proxied_udp"
                for force in ("", "force-")
            ]
            # A consent banner hides from a browser that says it is automated.
            options["args"].append("--disable-blink-features=AutomationControlled")
        elif settings.visual_browser == "firefox":
            options["firefox_user_prefs"] = {
                "network.proxy.allow_hijacking_localhost": True,
                "network.proxy.failover_direct": False,
                "media.peerconnection.ice.proxy_only": True,
            }
        if program := self._installed() or self._fetched:
            options["executable_path"] = program
            # Playwright's own Firefox is patched; a stock one is driven by WebDriver BiDi.
            if settings.visual_browser == "firefox" and "ms-playwright" not in str(program):
                options["channel"] = "moz-firefox"
        return options

    def missing(self, cause: str) -> HostError:
        name = self._settings.visual_browser
        commands = [f"`{sys.executable} -m playwright install --with-deps {name}`"]
        if name in _PACKAGES:
            commands.insert(0, f"`apt install {_PACKAGES[name]}`")
        return HostError(
            "browser_missing",
            f"{name} could not be started: {cause[:300]}",
            f"Install it with {' or '.join(commands)}, or correct TEST_BROWSER_PATH.",
        )

    async def _stop(self) -> None:
        with suppress(Exception):
            await asyncio.wait_for(self._held.aclose(), _SECONDS_TO_CLOSE)

    async def close(self) -> None:
        if self._starting:
            await asyncio.wait([self._starting])
        await self._stop()


def _has_playwrights_chromium() -> bool:
    usual = platformdirs.user_cache_path("ms-playwright")
    return any(Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or usual).glob("chromium*"))


def launcher_for(settings: Settings) -> Launcher:
    key = ("browser", settings.visual_browser, settings.browser_headless, settings.browser_path)
    return shared(key, lambda: Launcher(settings))
