"""What visitors and administrators do now and then."""

import re

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import ADMINISTRATOR, Request


def _screen(name: str) -> Request:
    return Request(f"/wp-admin/{name}", user=ADMINISTRATOR)


def _form(url: str, **fields: str) -> Request:
    return Request(url, follow=False).with_form(fields)


def _rest(method: str, route: str, **fields: str) -> Request:
    return Request(f"/wp-json/wp/v2/{route}", method, ADMINISTRATOR).with_json(fields)


_COMMENT = {"comment_post_ID": "1", "author": "Reader", "email": "reader@example.com"}
_USER = {"username": "newcomer", "email": "newcomer@example.com", "password": "password"}
# Each with a pattern for the hooks that it fires.
_ACTIONS = (
    ("category archive", "pre_get_posts|archive|category", Request("/category/uncategorized/")),
    ("profile", "user_profile|personal_options|user_contactmethods", _screen("profile.php")),
    ("users list", "manage_users_|user_row_actions", _screen("users.php")),
    ("pages list", "manage_pages?_|page_row_actions", _screen("edit.php?post_type=page")),
    ("comments list", "manage_(edit-)?comments_|comment_row_actions", _screen("edit-comments.php")),
    (
        "commenting",
        "(preprocess|pre|wp_insert)_comment|comment_post",
        _form("/wp-comments-post.php", comment="Some words.", **_COMMENT),
    ),
    (
        "logging in",
        "authenticate|^wp_login$|login_redirect",
        _form("/wp-login.php", log="admin", pwd="password"),
    ),
    ("adding a user", "user_register", _rest("POST", "users", **_USER)),
    ("deleting a page", "(delete|trash)e?d?_post$", _rest("DELETE", "pages/2", force="true")),
)


async def do_user_actions(session: AuditSession, when: str = "") -> None:
    # Our forms lack the fields that the plugin may have added to them.
    rule, own_hooks = evidence.bare_call(session.source), session.survey.hooks
    for name, hooks, request in _ACTIONS:
        if any(re.search(hooks, hook) for hook in own_hooks):
            await session.visit(name + when, await session.with_rest_nonce(request), rule)
