"""The plugin's ajax and admin-post actions."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.actions import call_actions
from plugincompass.checks.registry import PAGE_CHECKS, check


@check("handlers", "crash", after=PAGE_CHECKS, seconds=30)
async def handlers(session: AuditSession) -> None:
    """Calls up to 30 ajax and admin-post actions, with valid input and the nonces that pages give out."""
    await call_actions(session)
