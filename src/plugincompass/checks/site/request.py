"""A request to a site, and the page that comes back."""

import json
import mimetypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlencode, urlsplit

import httpx
from pydantic import ValidationError
from selectolax.lexbor import LexborHTMLParser

from plugincompass.findings.records import ProbeData, Records, Reply, unreadable

ANONYMOUS = "anonymous"
ADMINISTRATOR = "administrator"
AJAX_URL = "/wp-admin/admin-ajax.php"
CALL_HEADER = "X-PluginCompass-Call"
_SECOND = "-2"
_NO_FILE = "plugincompass-no-file"

Answer = TypeVar("Answer", bound=ProbeData)
# A scenario in the public format, as a user would write it.
ScenarioData = dict[str, Any]
Pairs = Sequence[tuple[str, str]]


class File(NamedTuple):
    name: str
    content: bytes


def second(user: str) -> str:
    """Another visitor, or another user of that role. Each has other cookies and another address."""
    return f"{user}{_SECOND}"


def is_second(user: str) -> bool:
    return user.endswith(_SECOND)


def is_visitor(user: str) -> bool:
    return user.removesuffix(_SECOND) == ANONYMOUS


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
    # What the body of a form was made from.
    fields: Pairs = ()
    files: Sequence[tuple[str, File]] = ()

    def with_headers(self, headers: Mapping[str, str]) -> "Request":
        return replace(self, headers={**self.headers, **headers})

    def with_form(self, fields: Mapping[str, str] | Pairs) -> "Request":
        pairs = list(fields.items() if isinstance(fields, Mapping) else fields)
        sent = replace(self, method="POST", body=urlencode(pairs).encode(), fields=pairs)
        return sent.with_headers({"Content-Type": "application/x-www-form-urlencoded"})

    def with_files(self, fields: Pairs, files: Sequence[tuple[str, File]]) -> "Request":
        parts: list[tuple[str, Any]] = [(name, (None, value.encode())) for name, value in fields]
        for name, file in files:
            kind = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
            parts.append((name, (file.name or _NO_FILE, file.content, kind)))
        encoded = httpx.Request("POST", "/", files=parts)
        # A browser sends an empty name for a field with no file, which httpx cannot.
        body = encoded.read().replace(f'"{_NO_FILE}"'.encode(), b'""')
        sent = replace(self, method="POST", body=body, fields=fields, files=files)
        return sent.with_headers({"Content-Type": encoded.headers.get("content-type", "")})

    def with_json(self, value: object) -> "Request":
        sent = replace(self, body=json.dumps(value).encode())
        return sent.with_headers({"Content-Type": "application/json"})

    def with_call(self, name: str, /, **arguments: Any) -> "Request":
        """With a call that the probe answers in the journal. To the plugin it is still a GET."""
        return replace(self, method="POST").with_json(arguments).with_headers({CALL_HEADER: name})


DASHBOARD = Request("/wp-admin/", user=ADMINISTRATOR)
# Loads all of wp-admin, and runs no handler.
EMPTY_AJAX = Request(f"{AJAX_URL}?action=-", user=ADMINISTRATOR)


# A parsed page takes about a megabyte and a millisecond, and an audit keeps hundreds of pages.
@lru_cache(maxsize=8)
def _parsed(html: str) -> LexborHTMLParser:
    return LexborHTMLParser(html)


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
    # The redirects that led here.
    earlier: list["Page"] = field(default_factory=list)

    @property
    def first(self) -> "Page":
        """The answer to the request as it was sent."""
        return self.earlier[0] if self.earlier else self

    @property
    def all_records(self) -> Records:
        return Records(record for page in (*self.earlier, self) for record in page.records)

    @property
    def request_id(self) -> str:
        """Empty when WordPress had no part in the answer, as for a static file."""
        return str(self.headers.get("x-plugincompass-request", ""))

    @property
    def is_login(self) -> bool:
        return urlsplit(self.url).path.endswith("/wp-login.php")

    @property
    def document(self) -> LexborHTMLParser:
        """Shared by all who read the page, so nobody may change it."""
        return _parsed(self.text if self.is_html else "")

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
