"""Saving a post, as the block editor does."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR, Request

_POST = {"title": "Audit post", "content": "<p>Some words.</p>", "status": "publish"}


@check("post-saving", "crash")
async def post_saving(session: AuditSession) -> None:
    """Publishes a post and updates another, through the REST API."""
    for name, route in (("publishing a post", "posts"), ("updating a post", "posts/1")):
        request = Request(f"/wp-json/wp/v2/{route}", "POST", ADMINISTRATOR).with_json(_POST)
        await session.visit(name, await session.with_rest_nonce(request))
