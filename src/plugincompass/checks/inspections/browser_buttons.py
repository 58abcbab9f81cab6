"""The plugin's own buttons in a browser."""

from dataclasses import replace

from plugincompass.checks.inspections.in_browser.screens import own_screens
from plugincompass.checks.inspections.session import AuditSession, inspection

_INLINE_SCRIPTS = ("<script", "onclick", "onchange", "onsubmit", "inline_script", "javascript:")


@inspection(
    "browser-buttons", "crash", "after pages", "block-editor", needs=("browser",), reads_pages=True
)
async def browser_buttons(session: AuditSession) -> None:
    """Clicks the plugin's own buttons on up to 12 screens, and reports what its scripts throw."""
    from plugincompass.checks.inspections.in_browser.clicking import click_through
    from plugincompass.checks.inspections.in_browser.inserted_blocks import as_inserted

    has_files = any(name.endswith((".js", ".mjs")) for name in session.plugin.files)
    if has_files or session.source.find_text(*_INLINE_SCRIPTS):
        for screen in own_screens(session):
            if request := as_inserted(session, screen.request):
                await click_through(session, replace(screen, request=request))
