"""The plugin's ajax and admin-post actions."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check
from plugincompass.checks.scenarios.requests import NONCE_FIELDS
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import ADMINISTRATOR, AJAX_URL, ANONYMOUS, Request

_ADMIN_POST = "/wp-admin/admin-post.php"
_KINDS = (
    ("wp_ajax_nopriv_", "ajax", Request(AJAX_URL, user=ANONYMOUS, follow=False)),
    ("wp_ajax_", "ajax", Request(AJAX_URL, user=ADMINISTRATOR, follow=False)),
    ("admin_post_nopriv_", "form", Request(_ADMIN_POST, user=ANONYMOUS, follow=False)),
    ("admin_post_", "form", Request(_ADMIN_POST, user=ADMINISTRATOR, follow=False)),
)


@check("handlers", "crash", seconds=30)
async def handlers(session: AuditSession) -> None:
    """Calls up to 30 ajax and admin-post actions."""
    hooks = session.survey.hooks
    actions = [hook for hook in hooks if hook.startswith(("wp_ajax_", "admin_post_"))]
    for hook in session.at_most(30, actions, "ajax and form actions"):
        prefix, label, request = next(kind for kind in _KINDS if hook.startswith(kind[0]))
        action = hook.removeprefix(prefix)
        request = request.with_form({"action": action, **dict.fromkeys(NONCE_FIELDS, "1")})
        request = request.with_headers({"X-PluginCompass-Blind": "1"})
        rule = evidence.probe(session.source, hooks[hook])
        await session.visit(f"{label} action {action}", request, rule)
