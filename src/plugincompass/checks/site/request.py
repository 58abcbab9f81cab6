"""A request to a site, and the page that comes back."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from urllib.parse import urlencode, urlsplit

import httpx
from pydantic import ValidationError

from plugincompass.findings.records import ProbeData, Records, Reply, unreadable

ANONYMOUS = "anonymous"
ADMINISTRATOR = "administrator"
AJAX_URL = "/wp-admin/admin-ajax.php"
CALL_HEADER = "X-PluginCompass-Call"

Answer = TypeVar("Answer", bound=ProbeData)


def role_named(user: str) -> str:
    return ADMINISTRATOR if user == "admin" else user


@dataclass(frozen=True)
class Request:
    # Relative to the site.
    url: str
    method: str = "GET"
    user: str = ANONYMOUS
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)
    follow: bool = True
    # A redirect with this status is the answer, and is not followed.
    stop_at: int | None = None

    def with_headers(self, headers: Mapping[str, str]) -> "Request":
        return replace(self, headers={**self.headers, **headers})

    def with_form(self, fields: Mapping[str, str]) -> "Request":
        sent = replace(self, method="POST", body=urlencode(fields).encode())
        return sent.with_headers({"Content-Type": "application/x-www-form-urlencoded"})

    def with_json(self, value: object) -> "Request":
        sent = replace(self, body=json.dumps(value).encode())
        return sent.with_headers({"Content-Type": "application/json"})

    def with_call(self, name: str, /, **arguments: Any) -> "Request":
        """With a call that the probe answers in the journal. To the plugin it is still a GET."""
        return replace(self, method="POST").with_json(arguments).with_headers({CALL_HEADER: name})


DASHBOARD = Request("/wp-admin/", user=ADMINISTRATOR)
# Loads all of wp-admin, and runs no handler.
EMPTY_AJAX = Request(f"{AJAX_URL}?action=-", user=ADMINISTRATOR)


@dataclass
class Page:
    """Status 0: the request was stopped before it answered."""

    url: str
    status: int = 0
    text: str = ""
    headers: httpx.Headers = field(default_factory=httpx.Headers)
    truncated: bool = False
    redirect_loop: bool = False
    # Those of the request that gave this page, without the redirects before it.
    records: Records = field(default_factory=Records)

    @property
    def request_id(self) -> str:
        """Empty when WordPress had no part in the answer, as for a static file."""
        return str(self.headers.get("x-plugincompass-request", ""))

    @property
    def is_login(self) -> bool:
        return urlsplit(self.url).path.endswith("/wp-login.php")

    @property
    def is_html(self) -> bool:
        return "html" in self.headers.get("content-type", "")

    def reply(self, kind: type[Answer], number: int = 0) -> Answer | None:
        """The probe's answer to the request's call. None if the request ended before it."""
        replies = self.records.of(Reply)
        try:
            return kind.model_validate(replies[number].data) if number < len(replies) else None
        except ValidationError as error:
            raise unreadable(str(replies[number].data), error) from error
