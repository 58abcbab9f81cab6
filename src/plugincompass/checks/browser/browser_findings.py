"""Reports what the browser complained of during a step, each to its owner."""

from contextlib import suppress

from playwright.async_api import Error

from plugincompass.checks.bench import Step
from plugincompass.checks.browser.actions import open_url
from plugincompass.checks.browser.tab import BrowserResources, Tab, open_tab
from plugincompass.findings.browser_errors import BrowserError, browser_finding, is_unexplained
from plugincompass.models.result import Finding

_BREAKING = {"js_exception", "asset_missing"}


async def gather_errors(tab: Tab) -> list[BrowserError]:
    """Call it while the tab is open: an inline script is known only by its page's source."""
    errors, sources = list(tab.watcher.errors), {}
    for error in errors:
        error.blocked_scripts = tab.watcher.blocked_scripts
        for frame in error.stack:
            if (document := tab.watcher.documents.get(frame.file)) and not error.page:
                if frame.file not in sources:
                    sources[frame.file] = ""
                    with suppress(Error, UnicodeDecodeError):
                        sources[frame.file] = await document.text()
                error.page, error.page_source = frame.file, sources[frame.file]
    return errors


async def report_errors(
    step: Step, resources: BrowserResources, user: str, errors: list[BrowserError]
) -> list[Finding]:
    """Gives the plugin's. An error that nothing explains is its own if the page is clean without it."""
    findings = [browser_finding(error, step.bench.blame) for error in errors]
    doubtful = [pair for pair in zip(errors, findings, strict=True) if is_unexplained(*pair)]
    if doubtful:
        async with open_tab(resources, step.bench.traffic(without_plugin=True), user) as control:
            for page in list(dict.fromkeys(error.page for error, _ in doubtful))[:3]:
                with suppress(Error):
                    await open_url(control, page)
                    await control.settle()
            control.refuse_if_trouble()
        also_without = {error.message for error in control.watcher.errors}
        for error, finding in doubtful:
            if error.message not in also_without:
                finding.source = "plugin"
    for finding in findings:
        breaks = finding.source == "plugin" and finding.code in _BREAKING and step.is_binding
        if breaks and finding.message not in step.result.failures:
            step.fail(finding.message)
        step.report(finding, is_error=breaks)
    return [found for found in findings if found.source == "plugin" and found.code != "js_blocked"]
