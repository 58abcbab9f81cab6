"""The site as users below the administrator see it."""

from plugincompass.checks.admin_menu import plugin_page_links, slug_of
from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.forms.sending import Entries
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import Request
from plugincompass.checks.usage.finding import find_screens
from plugincompass.checks.usage.screens import Screen, View, open_screen
from plugincompass.checks.usage.submitting import is_settings, submit, with_saving_button

_ROLES = ("subscriber", "author", "editor")
_ABOUT_USERS = ("user", "role", "_logged_in", "capabilit")
_PROFILE_HOOKS = {"show_user_profile", "personal_options", "user_contactmethods"}


@check("roles", "crash", after=("screens",), seconds=35)
async def roles(session: AuditSession) -> None:
    """Opens the dashboard, a post and the plugin's pages as subscriber, author and editor."""
    views, seen = await find_screens(session), set[str]()
    content = {v.screen.name: v.screen for v in views if v.screen.is_own and not v.screen.is_admin}
    registered = {page.hook: page for page in session.survey.admin.admin_pages}
    own_slugs = set(map(slug_of, session.survey.own_menu_links)) | registered.keys()
    asks_who = session.source.find_text(*_ABOUT_USERS)
    for role in _ROLES:
        dashboard = await _open(session, "dashboard", "/wp-admin/", role)
        await _open(session, "post", "/hello-world/", role)
        if role == "subscriber" and session.survey.hooks.keys() & _PROFILE_HOOKS:
            await _open(session, "profile", "/wp-admin/profile.php", role)
        if role == "author":
            await _open(session, "posts list", "/wp-admin/edit.php", role)
            if any(hook.startswith("add_meta_boxes") for hook in session.survey.hooks):
                await _open(session, "editor", "/wp-admin/post-new.php", role)
        for screen in list(content.values())[:8] if asks_who else ():
            await open_screen(session, screen.for_user(role))
        menu = plugin_page_links(dashboard.page if dashboard else None, session.site.facts.url)
        for url in menu[:20]:
            if (slug := slug_of(url)) in own_slugs and slug not in seen:
                seen.add(slug)
                request = Request(url, user=role)
                screen = Screen(f"admin page {slug}", request, callback=registered.get(slug))
                await _save_settings(session, await open_screen(session, screen))


async def _open(session: AuditSession, name: str, url: str, role: str) -> View | None:
    screen = Screen(name, Request(url, user=role), is_own=False, has_forms=False)
    return await open_screen(session, screen)


async def _save_settings(session: AuditSession, view: View | None) -> None:
    """Whoever is shown a form must be able to send it."""
    for own in view.forms[:1] if view else ():
        if view and is_settings(view, own):
            await submit(session, view, own, with_saving_button(own.form, Entries()))
