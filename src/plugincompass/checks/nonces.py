"""Which nonces the site's pages give out, and to whom. A request may use only those."""

from collections import defaultdict

from plugincompass.checks.site.replies import Nonces
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, Page, Request
from plugincompass.checks.site.session import SiteSession
from plugincompass.findings.records import NonceUse


class GivenNonces:
    def __init__(self) -> None:
        # By action, then by role: the first page that gave it out.
        self._pages: defaultdict[str, dict[str, Request]] = defaultdict(dict)

    def take_in(self, request: Request, page: Page) -> None:
        for nonce in page.records.of(NonceUse):
            if nonce.use == "made" and nonce.value in page.text:
                self._pages[nonce.action].setdefault(request.user, request)

    def page_giving(self, action: str, role: str) -> Request | None:
        pages = self._pages.get(action, {})
        # An administrator may open whatever page a visitor may.
        return pages.get(role) or (pages.get(ANONYMOUS) if role == ADMINISTRATOR else None)


async def make_nonce(session: SiteSession, action: str, role: str) -> str:
    """As that user's own page would hold it. Each site has other nonces."""
    known = (await session.login(role)).plugin_nonces
    if action not in known:
        asking = Request("/", user=role, follow=False).with_call(
            "nonces", actions=[action], goes_on=False
        )
        made = (await session.unjudged().request(asking)).reply(Nonces)
        known[action] = made.nonces[0] if made else ""
    return known[action]
