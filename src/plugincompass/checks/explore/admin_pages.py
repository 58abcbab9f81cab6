"""The pages that the plugin adds to wp-admin, and the site as lower roles see it."""

from collections.abc import Iterator

from plugincompass.checks.actions.action import (
    ANY_ANSWER,
    Action,
    Basis,
    Journey,
    opening,
    scenario,
)
from plugincompass.checks.explore.admin_menu import plugin_page_links, slug_of
from plugincompass.checks.explore.plans import Plan, Steps, offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.registry import check
from plugincompass.checks.rules.role_shut_out import HEARTBEAT
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS

ROLES = ("subscriber", "author", "editor")
_WORDPRESS_ROLES = (*ROLES, "contributor", ADMINISTRATOR)
_MOST_OWN_ROLES = 3


@check("admin-pages", "crash")
@offering()
def admin_pages(state: State, _: SiteMap) -> Iterator[Journey]:
    """Opens each of the plugin's admin pages as administrator, by the menu's own links."""
    survey = state.survey
    registered = {page.hook: page for page in survey.admin.admin_pages}
    for url in survey.own_menu_links:
        name, more = f"admin page {slug_of(url)}", {"callback": registered.get(slug_of(url))}
        yield state.then(opening(name, "own page", "admin-pages", url, ADMINISTRATOR, **more))
    listed = set(map(slug_of, survey.own_menu_links))
    for slug, page in registered.items() if state.is_fresh else ():
        # A page that no menu lists is reached by links, with arguments that we do not know.
        if page.exists and "#" not in slug and slug not in listed:
            guess = {"basis": Basis.GUESSED, "callback": page, "trust": {}}
            name = f"admin page {slug}"
            yield state.then(
                opening(name, "other", "admin-pages", page.url, ADMINISTRATOR, **guess)
            )


@check("roles", "crash", reads_pages=True)
@offering()
def roles(state: State, site: SiteMap) -> Iterator[Plan]:
    """Opens the dashboard, a post and the plugin's pages as subscriber, author and editor, and in
    the plugin's own roles."""
    # Settings may say what a role is allowed.
    if not (state.is_fresh or ("configured" in state.when and site.source.find_text("->roles"))):
        return
    screens = [("post", "/hello-world/", role) for role in ROLES]
    screens.append(("posts list", "/wp-admin/edit.php", "author"))
    if state.survey.hooked("show_user_profile|personal_options|user_contactmethods"):
        screens.append(("profile", "/wp-admin/profile.php", "subscriber"))
    if state.survey.hooked("add_meta_boxes.*"):
        screens.append(("editor", "/wp-admin/post-new.php", "author"))
    yield from (state.then(opening(name, "page", "roles", *where)) for name, *where in screens)
    if state.is_fresh and state.survey.hooked("(admin_)?init|wp_loaded"):
        beat = {"action": "heartbeat", "nonce_action": "heartbeat-nonce", "nonce_field": "_nonce"}
        for user in (ANONYMOUS, "subscriber"):
            asking = scenario("ajax", user, assertions=ANY_ANSWER, **beat)
            yield state.then(Action(HEARTBEAT, "other", "roles", asking))
    yield _menus(state, site)


def own_roles(state: State, site: SiteMap) -> list[str]:
    """A plugin's feature is often for these alone, or for an account that it made."""
    added = (role for role in state.survey.front.roles if role not in _WORDPRESS_ROLES)
    roles = [role for role in added if any(site.source.strings(role))][:_MOST_OWN_ROLES]
    return [*roles, *filter(None, [state.member])]


def _menus(state: State, site: SiteMap) -> Steps:
    """Each page is opened by the lowest role whose menu has it."""
    registered = {page.hook: page for page in state.survey.admin.admin_pages}
    own = registered.keys() | set(map(slug_of, state.survey.own_menu_links))
    for role in (*ROLES, *own_roles(state, site)):
        dashboard = (
            yield state.then(opening("dashboard", "page", "roles", "/wp-admin/", role))
        ).trace
        for url in plugin_page_links(dashboard.page, dashboard.blame.site.url):
            # A page may be registered for one of the plugin's roles alone.
            is_own = (slug := slug_of(url)) in own or (
                role not in ROLES and any(site.source.strings(slug))
            )
            if is_own and site.is_new("lower role's page", slug):
                name, callback = f"admin page {slug}", registered.get(slug)
                yield state.then(opening(name, "own page", "roles", url, role, callback=callback))
