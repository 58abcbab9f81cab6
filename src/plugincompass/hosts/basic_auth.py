"""The user name and password that a host's web server asks of every visitor."""

import base64
import json
import re
from urllib.parse import urlsplit

from plugincompass.models.problems import HostError
from plugincompass.models.settings import Settings


def authorization_of(settings: Settings) -> str:
    """The header's value, or empty."""
    if not (settings.http_user or settings.http_password):
        return ""
    password = settings.http_password.get_secret_value() if settings.http_password else ""
    return "Basic " + base64.b64encode(f"{settings.http_user or ''}:{password}".encode()).decode()


def user_and_password(authorization: str) -> tuple[str, str]:
    user, _, password = base64.b64decode(authorization.split()[1]).decode().partition(":")
    return user, password


def written_forms(authorization: str) -> list[str]:
    """How the password appears in a header, after its user, in JSON and in plain text."""
    if not authorization:
        return []
    user, password = user_and_password(authorization)
    in_json = [json.dumps(password, ensure_ascii=escapes)[1:-1] for escapes in (True, False)]
    return [authorization.split()[1], f"{user}:{password}", *in_json, password]


def netrc(url: str, authorization: str) -> str:
    """For curl, which then sends them to this host name alone."""
    if not authorization:
        return ""
    user, password = map(_netrc_word, user_and_password(authorization))
    return f"machine {urlsplit(url).hostname} login {user} password {password}\n"


def _netrc_word(text: str) -> str:
    # Only where they are needed, since curl before 7.84 does not know quotes.
    if re.fullmatch(r'[^\s"#]\S*', text, re.ASCII):
        return text
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def password_needed(url: str, authorization: str) -> HostError:
    what = "refused the user name and password" if authorization else "asks for a password"
    return HostError(
        "http_auth_required",
        f"The web server {what} at {url} (HTTP 401, basic authentication).",
        "Set TEST_WP_HTTP_USER and TEST_WP_HTTP_PASSWORD to what a browser is asked for there.",
    )
