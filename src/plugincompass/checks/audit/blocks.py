"""The plugin's blocks, as the server renders them."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.content import render_blocks
from plugincompass.checks.registry import check


@check("blocks", "crash")
async def blocks(session: AuditSession) -> None:
    """Renders up to 12 blocks, bare and with their attributes, each in a page of its own."""
    await render_blocks(session)
