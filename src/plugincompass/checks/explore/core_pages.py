"""WordPress's own pages, and what people do there."""

from collections.abc import Iterator
from datetime import date
from shlex import quote

from plugincompass.checks.actions.action import (
    ANY_ANSWER,
    Action,
    Basis,
    Journey,
    Kind,
    command,
    opening,
    scenario,
)
from plugincompass.checks.explore.plans import offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.registry import check
from plugincompass.checks.rules.locating import code_of
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, ScenarioData
from plugincompass.findings.records import Callback
from plugincompass.source.call_graph import reachable
from plugincompass.source.inputs import reads_request

_POST_HOOKS = r"comment_form(_.+)?|the_content|wp_footer|wp_body_open|render_block.*"
_PAGE_HOOKS = "template_redirect|template_include|the_content"
_FORM_HOOKS = "(comment|login)_form.*"
_POSTS_LIST_HOOKS = r"post_row_actions|.*bulk_actions-edit-post|manage_posts?_.+"
# Each is opened only if the plugin is on one of the hooks by which it could add to it.
_SCREENS = (
    ("dashboard", "", r"wp_dashboard_setup|(all_)?admin_notices"),
    ("pages list", "edit.php?post_type=page", r"page_row_actions|manage_pages?_.+"),
    ("users list", "users.php", r"user_row_actions|manage_users_.+|.*bulk_actions-users"),
    ("comments list", "edit-comments.php", r"comment_row_actions|manage_(edit-)?comments_.+"),
)
_SETTINGS_SCREENS = ("general", "writing", "reading", "discussion", "media")
_COMMENT = {"comment_post_ID": "1", "author": "Reader", "email": "reader@example.com"}
_USER = {"username": "newcomer", "email": "newcomer@example.com", "password": "password"}
_NEW_POST = {"title": "Audit post", "content": "<p>Some words.</p>", "status": "publish"}


def _rest(method: str, route: str, body: dict[str, str]) -> ScenarioData:
    url = f"/wp-json/wp/v2/{route}"
    return scenario(
        "endpoint", ADMINISTRATOR, url=url, method=method, json=body, assertions=ANY_ANSWER
    )


def _posting(url: str, fields: dict[str, str]) -> ScenarioData:
    return scenario("endpoint", url=url, data=fields, assertions=ANY_ANSWER)


_LOGGING_OUT = scenario(
    "endpoint",
    "subscriber",
    url="/wp-login.php?action=logout",
    nonce_action="log-out",
    nonce_field="_wpnonce",
    assertions=ANY_ANSWER,
)
_MAIL_HOOKS = "wp_mail|phpmailer_init"
# As other plugins send them. WordPress takes each list as an array or as a text.
_MAILING = """$to = [ "Reader <reader@example.com>", "second@example.com" ];
$headers = [ "Content-Type: text/html; charset=UTF-8", "From: Shop <shop@example.com>",
    "Reply-To: help@example.com", "Cc: copy@example.com", "Bcc: archive@example.com" ];
$file = ABSPATH . "wp-admin/images/w-logo-blue.png";
wp_mail( $to, "Your order", "<p>Some words.</p>", $headers, [ $file ] );
wp_mail( implode( ",", $to ), "Your receipt", "<p>Some words.</p>", implode( "\\r\\n", $headers ), $file );"""
# Each is opened only if the plugin asks whether a page is of that kind.
_ARCHIVES = {
    "is_author": ("author archive", "/?author=1"),
    "is_category": ("category archive", "/?cat=1"),
    "is_archive": ("category archive", "/?cat=1"),
    "is_date": ("date archive", "/?m={year}"),
}
_USER_ACTIONS = (
    (
        "category archive",
        "pre_get_posts|archive|category",
        scenario("endpoint", url="/category/uncategorized/"),
    ),
    (
        "profile",
        "user_profile|personal_options|user_contactmethods",
        scenario("endpoint", ADMINISTRATOR, url="/wp-admin/profile.php"),
    ),
    (
        "commenting",
        "(preprocess|pre|wp_insert)_comment|comment_post",
        _posting("/wp-comments-post.php", _COMMENT | {"comment": "Some words."}),
    ),
    (
        "logging in",
        "authenticate|^wp_login$|login_redirect",
        _posting("/wp-login.php", {"log": "admin", "pwd": "password"}),
    ),
    (
        "failed login",
        "wp_login_failed|login_errors",
        _posting("/wp-login.php", {"log": "admin", "pwd": "wrong"}),
    ),
    (
        "sending a mail",
        _MAIL_HOOKS,
        _posting("/wp-login.php?action=lostpassword", {"user_login": "admin"}),
    ),
    ("sending mails with copies and files", _MAIL_HOOKS, command(f"wp eval {quote(_MAILING)}")),
    ("logging out", "wp_logout|logout_redirect", _LOGGING_OUT),
    ("sitemap", "wp_sitemaps_", scenario("endpoint", url="/?sitemap=index", assertions=ANY_ANSWER)),
    ("robots.txt", "robots_txt|do_robots", scenario("endpoint", url="/?robots=1")),
    ("trashing a page", "trash(ed)?_post$", _rest("DELETE", "pages/2", {"force": "false"})),
    ("adding a user", "user_register", _rest("POST", "users", _USER)),
    ("deleting a page", "deleted?_post$", _rest("DELETE", "pages/2", {"force": "true"})),
)


def _page(
    state: State, check: str, name: str, url: str, user: str = ANONYMOUS, hooks: str = ""
) -> Journey:
    """Settings may close it on purpose, so it must work as it is only on a fresh site."""
    kind: Kind = "core page" if state.is_fresh else "page"
    callback = state.survey.hooked(hooks) if hooks else None
    more = {"callback": callback, "may_add_fields": bool(callback)}
    return state.then(opening(name, kind, check, url, user, **more))


@check("front-pages", "crash")
@offering()
def front_pages(state: State, site: SiteMap) -> Iterator[Journey]:
    """Opens a post, a page, a search, the feed, the login page and a missing page."""
    yield _page(state, "front-pages", "post", "/hello-world/", hooks=_POST_HOOKS)
    # A record may be about a page, as a lock is.
    if state.records and state.survey.hooked(_PAGE_HOOKS):
        yield _page(state, "front-pages", "page", "/sample-page/", hooks=_PAGE_HOOKS)
    if state.is_fresh or "configured" in state.when:
        yield _page(state, "front-pages", "post", "/hello-world/", ADMINISTRATOR)
        others = {
            "page": "/sample-page/",
            "search": "/?s=hello",
            "feed": "/feed/",
            "login": "/wp-login.php",
        }
        yield from (_page(state, "front-pages", name, url) for name, url in others.items())
    if state.is_fresh:
        yield _page(state, "front-pages", "front page", "/", ADMINISTRATOR)
        yield _page(state, "front-pages", "posts in REST", "/wp-json/wp/v2/posts")
        for name, url in (page for test, page in _ARCHIVES.items() if any(site.source.calls(test))):
            yield state.then(
                opening(name, "other", "front-pages", url.format(year=date.today().year))
            )
        yield state.then(opening("missing page", "other", "front-pages", "/nothing-is-here/"))


@check("admin-screens", "crash")
@offering()
def admin_screens(state: State, site: SiteMap) -> Iterator[Journey]:
    """Opens the lists of posts and plugins, the editor, and other screens that the plugin adds to.
    It checks for updates, if the plugin has a part in that."""

    def screen(name: str, url: str, hooks: str = "") -> Journey:
        return _page(state, "admin-screens", name, f"/wp-admin/{url}", ADMINISTRATOR, hooks)

    yield screen("posts list", "edit.php", _POSTS_LIST_HOOKS)
    if state.is_fresh:
        yield screen("plugins list", "plugins.php")
        yield screen("editor", "post.php?post=1&action=edit")
    if state.is_fresh and state.survey.hooked("customize_.*"):
        # Its controls are WordPress's, so it is no page to explore.
        url = "/wp-admin/customize.php"
        yield state.then(opening("Customizer", "other", "admin-screens", url, ADMINISTRATOR))
    yield from (screen(*entry) for entry in _SCREENS if state.survey.hooked(entry[2]))
    for name in _SETTINGS_SCREENS if state.is_fresh else ():
        if any(site.source.calls_naming(name, "add_settings_field", "add_settings_section")):
            yield screen(f"{name} settings", f"options-{name}.php", "admin_init|admin_menu")


@check("post-saving", "crash")
@offering()
def post_saving(state: State, _: SiteMap) -> Iterator[Journey]:
    """Publishes and updates posts through the REST API, also with the meta that the plugin registers."""
    for name, route in (("publishing a post", "posts"), ("updating a post", "posts/1")):
        if state.is_fresh or state.survey.hooked(
            r".*(save|insert|publish)_post.*|transition_post_status"
        ):
            yield state.then(Action(name, "other", "post-saving", _rest("POST", route, _NEW_POST)))


@check("user-actions", "crash")
@offering()
def user_actions(state: State, site: SiteMap) -> Iterator[Journey]:
    """Comments, logs in and out, adds a user, sends a mail, deletes a page and opens the sitemap, if the
    plugin hooks into that. The same goes for WordPress's forms to register and to reset a password."""
    for name, hooks, doing in _USER_ACTIONS:
        if callbacks := state.survey.all_hooked(f".*({hooks}).*"):
            # Our requests lack the fields that the plugin may have added to those forms.
            lacks_fields = any(_may_read_request(one, site) for one in callbacks)
            lacks_fields |= "data" in doing and bool(state.survey.hooked(_FORM_HOOKS))
            basis = Basis.GUESSED if lacks_fields else Basis.DECLARED
            yield state.then(Action(name, "other", "user-actions", doing, basis))


def _may_read_request(callback: Callback, site: SiteMap) -> bool:
    code = code_of(site.source, callback)
    return not code or any(reads_request(one.node) for one in reachable(site.source, code, depth=4))
