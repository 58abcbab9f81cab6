"""The plugin's widgets."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.widgets import render_widgets
from plugincompass.checks.registry import check


@check("widgets", "crash")
async def widgets(session: AuditSession) -> None:
    """Saves up to 8 widgets, reads them back, and renders each in a page of its own."""
    await render_widgets(session)
