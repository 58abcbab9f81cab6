"""The scripts that we run in a page, and what the plugin's own throw there."""

from functools import cache
from pathlib import Path
from typing import Any

from plugincompass.checks.browser.tab import Tab
from plugincompass.findings.blame import Blame
from plugincompass.findings.browser_errors import BrowserError
from plugincompass.findings.fault import Fault

# The browser or a missing permission refused something that works for a person.
_REFUSALS = ("NotAllowedError", "AbortError", "NotSupportedError", "clipboard", "'writeText'")


@cache
def script(name: str) -> str:
    return Path(__file__).with_name(f"{name}.js").read_text(encoding="utf-8")


def is_anothers(error: BrowserError, blame: Blame) -> bool:
    """Whether the innermost code that is not WordPress's is a dependency's."""
    sources = (blame.of_url(frame.file, frame.line).source for frame in error.stack)
    return next((source for source in sources if source != "core"), None) == "dependency"


def is_refusal(error: BrowserError) -> bool:
    return any(words in error.message for words in _REFUSALS)


def report_with_picture(tab: Tab, fault: Fault, image: bytes, reproduce: list[Any]) -> None:
    step = tab.step
    fault.reproduce = reproduce
    step.report(fault)
    if image and fault.is_plugins and fault.level == "error":
        name = step.result.name
        tab.resources.screenshots.add(
            f"{name} (failed)", image, tab.page.url, name, is_failure=True
        )
