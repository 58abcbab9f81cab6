"""A request as the scenarios that would make it on any site. They hold no nonce, id or address."""

import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl

from plugincompass.checks.site.request import ANONYMOUS, CALL_HEADER, Request, Told


def scenario(name: str, type: str, user: str = ANONYMOUS, **keys: Any) -> Told:
    who = {} if user == ANONYMOUS and type not in ("ajax", "admin_page") else {"user": user}
    given = {key: value for key, value in keys.items() if value is not None}
    return {"name": name[:120], "type": type, **who, **given}


def command(name: str, line: str, **keys: Any) -> Told:
    return scenario(name, "custom", wp_cli_command=line, **keys)


def with_keys(scenarios: Sequence[Told], **keys: Any) -> tuple[Told, ...]:
    """With more keys in the last one. Assertions and captures join those that it has."""
    last = dict(scenarios[-1])
    for key, value in keys.items():
        last[key] = last.get(key, {}) | value if key in ("assertions", "capture") else value
    return (*scenarios[:-1], last)


def retell(request: Request, site_url: str) -> tuple[Told, ...]:
    if request.scenarios is not None:
        return request.scenarios
    url, keys = request.url.removeprefix(site_url) or "/", dict[str, Any]()
    method = "GET" if CALL_HEADER in request.headers else request.method
    if method != "GET":
        keys["method"] = method
        if request.headers.get("Content-Type") == "application/json":
            keys["json"] = json.loads(request.body)
        elif request.body:
            keys["data"] = dict(parse_qsl(request.body.decode(errors="replace")))
    return (scenario(f"{method} {url}", "endpoint", request.user, url=url, **keys),)
