"""WordPress's own pages outside wp-admin."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR, Request

_PAGES = (
    ("post", Request("/hello-world/")),
    ("post", Request("/hello-world/", user=ADMINISTRATOR)),
    ("page", Request("/sample-page/")),
    ("front page", Request("/", user=ADMINISTRATOR)),
    ("search", Request("/?s=hello")),
    ("feed", Request("/feed/")),
    ("login", Request("/wp-login.php")),
    ("posts in REST", Request("/wp-json/wp/v2/posts")),
)


@check("front-pages", "crash", seconds=40)
async def front_pages(session: AuditSession) -> None:
    """Opens a post, a page, a search, the feed, the login page and a missing page."""
    for name, request in _PAGES:
        await session.visit_core_page(name, request)
    await session.visit("missing page", Request("/nothing-is-here/"))
