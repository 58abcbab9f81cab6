"""The plugin's shortcodes."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.content import render_shortcodes
from plugincompass.checks.registry import check


@check("shortcodes", "crash", seconds=30)
async def shortcodes(session: AuditSession) -> None:
    """Renders up to 20 shortcodes, bare and with their attributes, each in a page of its own."""
    await render_shortcodes(session)
