"""A request that a script sent, as an action that needs no browser."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode, urlsplit

from plugincompass.checks.actions.action import ANY_ANSWER, Action, scenario
from plugincompass.checks.actions.browsing import Exchange
from plugincompass.checks.actions.trace import Trace, nonces_made_for
from plugincompass.checks.explore.forms import basis_with
from plugincompass.checks.forms.ownership import is_site_specific
from plugincompass.checks.forms.request_texts import as_data, rewritten
from plugincompass.checks.forms.sample_files import upload_of
from plugincompass.checks.forms.sample_values import OUR_WORDS, sample_of, token_for
from plugincompass.checks.inventory import Survey
from plugincompass.checks.site.request import ANONYMOUS, ScenarioData
from plugincompass.findings.records import Callback
from plugincompass.models.scenario import Scenario

CHECK = "browser-buttons"
_SET_BY_THE_SCENARIO = ("content-type", "accept", "x-http-method-override")


def handler_of(exchange: Exchange, survey: Survey) -> Callback | None:
    for route in survey.rest.routes if exchange.route else ():
        pattern = re.sub(r"\(\?P?<\w+>(?:[^()]|\([^()]*\))*\)", "\0", route.hook)
        is_same = re.fullmatch(re.escape(pattern).replace("\0", ".+") + "/?", exchange.route)
        if is_same and _method(exchange) in route.methods:
            return route
    middle = "nopriv_" * (exchange.request.user == ANONYMOUS)
    hooks = (f"{kind}_{middle}{exchange.subject}" for kind in ("wp_ajax", "admin_post"))
    return next(filter(None, map(survey.hooks.get, hooks)), None)


def _method(exchange: Exchange) -> str:
    return exchange.request.headers.get("x-http-method-override", exchange.request.method).upper()


def without_browser(exchange: Exchange, browsed: Trace, survey: Survey) -> Action | None:
    """It goes on from the page that `browsed` started from. None if no scenario can send it."""
    request, site, start = exchange.request, browsed.blame.site.url, browsed.start
    nonces, address = nonces_made_for(browsed.page), urlsplit(request.url.removeprefix(site))
    query = [pair for pair in parse_qsl(address.query, keep_blank_values=True) if pair[0] != "_"]
    name, nonce = next((p for p in (*request.fields, *query) if p[1] in nonces), (None, ""))
    fields, query = ([p for p in pairs if p != (name, nonce)] for pairs in (request.fields, query))
    # A file's field holds its name. One that the script made up itself is none of our samples.
    files = {key: dict(fields).get(key, "") for key, _ in request.files}
    exported = browsed.action.exported
    uploads = {key: upload_of(f, browsed.source, exported.get(f)) for key, f in files.items()}
    body: ScenarioData = {
        "data": as_data([pair for pair in fields if pair[0] not in files]) or None,
        "files": uploads or None,
    }
    if request.method in ("GET", "DELETE") and not request.body:
        body, query = {"data": as_data(query) or None}, []
    elif request.body and not request.fields:
        try:
            body = {"json": json.loads(request.body)}
        except ValueError:
            return None
    is_made_up = not all(file.startswith("sample.") for file in files.values())
    if is_made_up or request.method not in ("GET", "POST", "PUT", "PATCH", "DELETE"):
        return None
    takes: dict[str, ScenarioData] = {}
    replies = [
        one.page.text for use in browsed.uses for one in use.exchanges if one is not exchange
    ]
    unknown = []

    def portable(_: str, text: str) -> str:
        if not (text in nonces or (is_site_specific(text) and re.fullmatch(r"[\w.-]+", text))):
            return text.replace(site, "{site_url}")
        if pattern := pattern_for(text, start.text):
            takes[key := f"token_{token_for(pattern)[2:]}"] = {"regex": pattern}
            return f"{{{key}}}"
        unknown.extend([text] * any(text in one for one in (browsed.page.text, *replies)))
        return text

    headers = {
        key: portable(key, value)
        for key, value in request.headers.items()
        if key not in _SET_BY_THE_SCENARIO and (key != "x-wp-nonce" or request.user == ANONYMOUS)
    }
    asked = urlencode([(key, portable(key, value)) for key, value in query], safe="{}")
    path = "{page}" if address.path.startswith("/page-") else address.path
    written = scenario(
        "endpoint",
        request.user,
        url=f"{path}?{asked}".removesuffix("?"),
        method=_method(exchange),
        headers=headers or None,
        nonce_action=nonces.get(nonce) or None,
        nonce_field=name if nonces.get(nonce) else None,
        assertions=ANY_ANSWER,
        **body,
    )
    written = rewritten(written, portable)
    if unknown or (name and not nonces[nonce]) or not is_valid(written):
        return None
    what = f"{_method(exchange)} " * bool(exchange.route) + exchange.subject
    return Action(
        f"script's request {what}",
        "call",
        CHECK,
        written,
        basis_with([*files.values(), *exported]),
        handler_of(exchange, survey) or browsed.action.callback,
        continues=True,
        takes=takes | (dict(browsed.action.takes) if path == "{page}" else {}),
        alternatives=other_entries(written),
        exchange=exchange,
    )


def is_valid(written: ScenarioData) -> bool:
    """A script may send a header, an address or half a character that no scenario can."""
    try:
        json.dumps(written, ensure_ascii=False).encode()
        Scenario.model_validate(written | {"name": "-"})
    except ValueError:
        return False
    return True


def other_entries(written: ScenarioData) -> tuple[ScenarioData, ...]:
    """With a number, and with a date, wherever we typed words."""
    text = json.dumps(written)
    others = (OUR_WORDS.sub(sample_of(kind, "day"), text) for kind in ("number", "date"))
    return tuple(json.loads(other) for other in others if other != text)


def pattern_for(value: str, page: str) -> str | None:
    """What finds the value in this page on any site."""
    at = page.find(value)
    before = re.search(r"[^\d/\n]{4,40}$", page[max(0, at - 40) : at]) if at > 0 else None
    pattern = before and rf"{re.escape(before[0])}([\w.-]+)"
    found = re.search(pattern, page) if pattern else None
    return pattern if found and found[1] == value else None


def in_a_row(calls: Sequence[Action]) -> tuple[Action, ...]:
    """Only the first follows the page, so it takes from there what all of them need."""
    takes = {name: way for call in calls for name, way in call.takes.items()}
    return tuple(replace(call, takes={} if at else takes) for at, call in enumerate(calls))
