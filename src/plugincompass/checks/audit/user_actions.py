"""What visitors and administrators do now and then. Each is tried if the plugin hooks into it."""

import json
import re
from urllib.parse import urlencode

from plugincompass.checks.audit import evidence
from plugincompass.checks.audit.auditor import Auditor
from plugincompass.checks.audit.inventory import Survey
from plugincompass.checks.client import ADMINISTRATOR, Visit


def _screen(name: str) -> Visit:
    return Visit(f"/wp-admin/{name}", user=ADMINISTRATOR)


def _form(url: str, **fields: str) -> Visit:
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    return Visit(url, "POST", body=urlencode(fields).encode(), headers=headers, follow=False)


def _rest(method: str, route: str, **fields: str) -> Visit:
    body, headers = json.dumps(fields).encode(), {"Content-Type": "application/json"}
    return Visit(f"/wp-json/wp/v2/{route}", method, ADMINISTRATOR, body, headers)


_COMMENT = {"comment_post_ID": "1", "author": "Reader", "email": "reader@example.com"}
_USER = {"username": "newcomer", "email": "newcomer@example.com", "password": "password"}
_OCCASIONS = (
    ("category archive", "pre_get_posts|archive|category", Visit("/category/uncategorized/")),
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


async def audit_occasions(auditor: Auditor, survey: Survey) -> None:
    # Our forms lack the fields that the plugin may have added to them.
    sieve = evidence.partial(auditor.blame)
    for name, hooks, visit in _OCCASIONS:
        if any(re.search(hooks, hook) for hook in survey.hooks):
            await auditor.request(name, await auditor.with_rest_nonce(visit), sieve)
