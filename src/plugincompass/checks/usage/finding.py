"""Finds the screens on which the plugin may offer a form or a link."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote

from plugincompass.checks.admin_menu import slug_of
from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.content import block_text
from plugincompass.checks.calls.widgets import widget_text
from plugincompass.checks.scenarios.json_paths import NotThere, parse_json, value_at
from plugincompass.checks.scenarios.shortcode import page_holding
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, Request
from plugincompass.checks.usage.following import open_link
from plugincompass.checks.usage.links import Link, own_links
from plugincompass.checks.usage.screens import Screen, View, open_screen
from plugincompass.findings.records import Callback, End

_MOST_LINKED_SCREENS = 16
_SETTINGS_SCREENS = ("general", "writing", "reading", "discussion", "media")
_SETTINGS_API = ("add_settings_field", "add_settings_section")
# WordPress's own pages, each with the hooks by which a plugin adds to it.
_CORE_SCREENS = (
    ("post", "/hello-world/", r"comment_form(_.+)?"),
    ("post", "/hello-world/", r"the_content|wp_footer|wp_body_open|render_block.*"),
    ("dashboard", "/wp-admin/", r"wp_dashboard_setup|(all_)?admin_notices"),
    (
        "posts list",
        "/wp-admin/edit.php",
        r"post_row_actions|.*bulk_actions-edit-post|manage_posts?_.+",
    ),
    ("pages list", "/wp-admin/edit.php?post_type=page", r"page_row_actions|manage_pages?_.+"),
    ("users list", "/wp-admin/users.php", r"user_row_actions|.*bulk_actions-users"),
    ("comments list", "/wp-admin/edit-comments.php", r"comment_row_actions"),
)


@dataclass
class SiteMap:
    """As a fresh site shows them."""

    views: list[View] = field(default_factory=list)


async def find_screens(session: AuditSession) -> list[View]:
    """Done once, for all checks. The views are one site's: open a screen again to use it."""
    if known := session.audit.shared.get(SiteMap):
        return list(known.views)
    views = []
    for screen in [*content_screens(session), *await _made_pages(session), *admin_screens(session)]:
        if view := await open_screen(session, screen, ", to find its forms", is_judged=False):
            views.append(view)
            views += await _for_members(session, view)
    views += await follow_links(session, views)
    session.audit.shared[SiteMap] = SiteMap(views)
    return views


def content_screens(session: AuditSession, user: str = ANONYMOUS) -> Iterator[Screen]:
    """A page for each shortcode, block and widget."""
    front = session.survey.front

    def holding(name: str, content: str, callback: Callback | None = None) -> Screen:
        return Screen(name, page_holding(content, user, [], keep=True), callback=callback)

    for shortcode in [one for one in front.shortcodes if one.exists][:20]:
        yield holding(f"shortcode [{shortcode.hook}]", f"[{shortcode.hook}]", shortcode)
    alone = {block.name for block in front.blocks if block.stands_alone}
    for renderer in [one for one in front.renderers if one.hook in alone][:12]:
        yield holding(f"block {renderer.hook}", block_text(renderer.hook, {}), renderer)
    for widget in front.widgets[:8]:
        yield holding(f"widget {widget}", widget_text(widget))


def admin_screens(session: AuditSession) -> Iterator[Screen]:
    survey = session.survey
    registered = {page.hook: page for page in survey.admin.admin_pages}
    for url in survey.own_menu_links[:20]:
        slug = slug_of(url)
        request = Request(url, user=ADMINISTRATOR)
        yield Screen(f"admin page {slug}", request, callback=registered.get(slug))
    taken = set()
    for name, url, pattern in _CORE_SCREENS:
        hooked = (c for hook, c in survey.hooks.items() if re.fullmatch(pattern, hook))
        if url not in taken and (callback := next(hooked, None)):
            taken.add(url)
            user = ADMINISTRATOR if "wp-admin" in url else ANONYMOUS
            yield Screen(name, Request(url, user=user), False, callback)
    for kind in [kind for kind in survey.front.post_types if kind.has_screen][:8]:
        url = f"/wp-admin/edit.php?post_type={quote(kind.name)}"
        yield Screen(f"list of {kind.name}", Request(url, user=ADMINISTRATOR), False)
    for name in _SETTINGS_SCREENS:
        if any(session.source.calls_naming(name, *_SETTINGS_API)):
            request = Request(f"/wp-admin/options-{name}.php", user=ADMINISTRATOR)
            yield Screen(f"{name} settings", request, False)


async def _made_pages(session: AuditSession) -> list[Screen]:
    """Those that it publishes on activation, and those that its rewrite rules serve."""
    urls = [request.url for request in session.observed.own_pages.get("rewrite-rules", ())]
    if any(session.source.calls("wp_insert_post")):
        listing = Request("/wp-json/wp/v2/pages?_fields=link&exclude=2&per_page=6")
        with suppress(NotThere):
            pages = parse_json((await session.unjudged().request(listing)).text)
            urls += [str(value_at(one, "link")) for one in pages] if isinstance(pages, list) else []
    site = session.site.facts.url
    urls = [url.removeprefix(site) for url in urls if not url.startswith(f"{site}/page-")]
    return [Screen(f"page {url}", Request(url), False) for url in urls[:8] if url.startswith("/")]


async def _for_members(session: AuditSession, view: View) -> list[View]:
    """A form that visitors are not shown may be there for the lowest role, or the highest."""
    screen, source = view.screen, session.source
    if screen.is_admin or view.forms or not source.find_text("<form", "wp_nonce_url"):
        return []
    tests = {"subscriber": ("is_user_logged_in", "get_current_user_id", "wp_get_current_user")}
    for role, functions in (tests | {ADMINISTRATOR: ("current_user_can",)}).items():
        if any(source.calls(*functions)):
            other = await open_screen(session, screen.for_user(role), is_judged=False)
            if other and (other.forms or own_links(session, other)):
                return [other]
    return []


async def follow_links(
    session: AuditSession, views: Sequence[View], when: str = "", known: Sequence[View] = ()
) -> list[View]:
    """Opens what tabs and other links that only show something lead to, and so on from there."""
    seen = {Link(view.screen.request.url, "").shape for view in (*views, *known)}
    ahead, found, opened = list(views), list[View](), 0
    while ahead:
        view = ahead.pop(0)
        links = [link for link in own_links(session, view) if not link.is_action]
        # Another order of the same rows shows least that is new.
        for link in sorted(links, key=lambda link: "orderby" in link.query):
            if link.shape in seen or link.is_scripted:
                continue
            if opened == _MOST_LINKED_SCREENS:
                session.skip(f"further links{when}", f"over the limit of {_MOST_LINKED_SCREENS}")
                return found
            seen.add(link.shape)
            screen = link.screen(view.screen)
            screen.first_faults = set(view.screen.first_faults)
            if linked := await open_link(session, view, link, screen, when):
                opened += 1
                if "orderby" not in link.query or _runs_more(linked, [*known, *views, *found]):
                    found.append(linked)
                    ahead.append(linked)
    return found


def _runs_more(view: View, others: Sequence[View]) -> bool:
    """Where one view of a list does not, later work on it would repeat that on the others."""

    def blocks_of(one: View) -> set[int]:
        return {id for end in one.page.records.of(End) for id in end.blocks}

    slug, blocks = slug_of(view.screen.request.url), blocks_of(view)
    same_list = (other for other in others if slug_of(other.screen.request.url) == slug)
    return not blocks or not any(blocks <= blocks_of(other) for other in same_list)
