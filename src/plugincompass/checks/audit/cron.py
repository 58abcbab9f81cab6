"""The plugin's scheduled events."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.cron import run_events
from plugincompass.checks.registry import check


@check("cron", "crash", seconds=30)
async def cron(session: AuditSession) -> None:
    """Runs up to 10 scheduled events through wp-cron.php."""
    await run_events(session)
