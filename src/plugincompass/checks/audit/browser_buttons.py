"""The plugin's own buttons in a browser."""

from dataclasses import replace

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check

_INLINE_SCRIPTS = ("<script", "onclick", "onchange", "onsubmit", "inline_script", "javascript:")
_FIND_PAGES = ("rewrite-rules", "block-editor")


@check("browser-buttons", "crash", needs=("browser",), after=_FIND_PAGES, seconds=50)
async def browser_buttons(session: AuditSession) -> None:
    """Clicks the plugin's own buttons on up to 12 screens, and reports what its scripts throw."""
    from plugincompass.checks.browser.clicking import click_through
    from plugincompass.checks.browser.inserted_blocks import as_inserted
    from plugincompass.checks.browser.own_markup import own_screens

    has_files = any(name.endswith((".js", ".mjs")) for name in session.plugin.files)
    if has_files or session.source.find_text(*_INLINE_SCRIPTS):
        for screen in await own_screens(session):
            if request := as_inserted(session, screen.request):
                await click_through(session, replace(screen, request=request))
