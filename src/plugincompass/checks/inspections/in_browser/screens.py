"""The pages that the journeys found, for a browser to open."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from plugincompass.checks.explore.links import is_own_page
from plugincompass.checks.inspections.session import AuditSession
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, Request
from plugincompass.findings.records import Callback

# A page in a browser costs as much as ten requests.
MOST_SCREENS = 16


@dataclass(frozen=True)
class Screen:
    name: str
    # It holds nothing of one site, so any of the audit's sites can open it.
    request: Request
    # False for a page of WordPress's own, to which the plugin may add something.
    is_own: bool = True
    callback: Callback | None = None
    is_linked: bool = False

    @property
    def is_admin(self) -> bool:
        return "/wp-admin/" in self.request.url


def known_screens(session: AuditSession) -> list[Screen]:
    """Those of a fresh site. Tabs come last."""
    screens = {}
    for visit in session.audit.site_map.pages(session.audit.fresh):
        action, is_own = visit.action, is_own_page(visit)
        is_plain = len(visit.way) == len(visit.leg) and not (action.takes or action.detail)
        is_for_its_user = action.user == (ADMINISTRATOR if visit.is_admin else ANONYMOUS)
        is_shown = is_own or (action.may_add_fields and action.callback)
        if is_plain and is_for_its_user and is_shown and "orderby" not in visit.trace.url:
            screen = Screen(
                action.label, visit.trace.request, is_own, action.callback, action.kind == "link"
            )
            screens[action.label] = screen
    return sorted(screens.values(), key=lambda screen: (screen.is_linked, screen.name))


def own_screens(session: AuditSession) -> Sequence[Screen]:
    """All on which the plugin may have markup."""
    screens, survey = known_screens(session), session.survey
    if "wp_enqueue_scripts" in survey.hooks and all(
        s.request.url != "/hello-world/" for s in screens
    ):
        screens.append(Screen("post", Request("/hello-world/"), is_own=False))
    for kind in survey.front.post_types if survey.hooked("add_meta_boxes.*") else ():
        url = f"/wp-admin/post-new.php?post_type={quote(kind.name)}"
        screens += [
            Screen(f"new {kind.name}", Request(url, user=ADMINISTRATOR), False)
        ] * kind.has_screen
    return session.at_most(MOST_SCREENS, screens, "screens in the browser")
