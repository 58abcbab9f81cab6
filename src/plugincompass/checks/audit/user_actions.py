"""What visitors and administrators do now and then."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.user_actions import do_user_actions
from plugincompass.checks.registry import check


@check("user-actions", "crash", seconds=30)
async def user_actions(session: AuditSession) -> None:
    """Comments, logs in, adds a user, deletes a page and opens lists, if the plugin hooks into that."""
    await do_user_actions(session)
