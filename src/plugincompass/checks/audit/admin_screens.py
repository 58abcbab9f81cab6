"""WordPress's own screens in wp-admin."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR, Request

_SCREENS = {
    "posts list": "edit.php",
    "plugins list": "plugins.php",
    "editor": "post.php?post=1&action=edit",
}


@check("admin-screens", "crash", seconds=30)
async def admin_screens(session: AuditSession) -> None:
    """Opens the list of posts, the list of plugins and the editor."""
    for name, screen in _SCREENS.items():
        await session.visit_core_page(name, Request(f"/wp-admin/{screen}", user=ADMINISTRATOR))
