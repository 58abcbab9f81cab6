"""The tabs and sub-pages of the plugin's screens."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check
from plugincompass.checks.usage.finding import find_screens


@check("screens", "crash", after=("rewrite-rules",), seconds=50)
async def screens(session: AuditSession) -> None:
    """Follows up to 16 tabs and other links between the plugin's own pages, and finds its forms."""
    await find_screens(session)
