"""The ways in which a value gets to the plugin: fields, query parameters and attributes."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.attributes import attributes_of, renderer_of
from plugincompass.checks.calls.calling import ANY_ANSWER
from plugincompass.checks.calls.content import block_text, shortcode_text
from plugincompass.checks.calls.steering import code_of
from plugincompass.checks.calls.values import Value, Values
from plugincompass.checks.guards.markers import Marker, for_shortcode
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, Told
from plugincompass.checks.site.retelling import command, scenario
from plugincompass.checks.usage.links import NONCE
from plugincompass.checks.usage.screens import View
from plugincompass.checks.uses import Use
from plugincompass.findings.records import Callback
from plugincompass.source.dependence import Trust
from plugincompass.source.inputs import inputs_of, query_keys
from plugincompass.source.plugin_source import Spot

Scenarios = tuple[Told, ...]
_NO_VALUE = re.compile(r"action2?|page|option_page|submit|_wp_\w+|.*nonce.*|post_type|post|p")
_HAS_A_FORMAT = re.compile(r"\S+@\S+|https?://.*|#\w+|[\d:T+-]{5,}")
_LOWER_ROLES = ("subscriber", "author")


@dataclass
class Carrier:
    # Such as "the shortcode [x]".
    name: str
    # Such as "attribute".
    part: str
    # Who can send it, for the message.
    sender: str
    # Each key's valid value.
    values: Mapping[str, str]
    # The scenarios that send it with markers in these keys.
    marked: Callable[[Sequence[Marker]], Scenarios]
    callback: Callback | None
    history: Scenarios = ()
    # False for a role with unfiltered_html, which may store whatever markup it likes.
    must_be_escaped: bool = True
    # False where only the sender could see the answer, since the request needs their own nonce.
    answer_counts: bool = True

    def rounds(self) -> tuple[list[Marker], list[Marker]]:
        """Those that can go together, and those that may have the whole request refused."""
        keys = [key for key in self.values if not _NO_VALUE.fullmatch(key)][:40]
        strict = [key for key in keys if _HAS_A_FORMAT.fullmatch(self.values[key])]
        return [Marker(k) for k in keys if k not in strict], [Marker(key) for key in strict]


def of_content(session: AuditSession) -> Iterator[Carrier]:
    front = session.survey.front
    for shortcode in [one for one in front.shortcodes if one.exists][:20]:
        values = attributes_of(session, shortcode)
        marked = partial(_in_shortcode, shortcode, values)
        texts = {name: str(value.sent) for name, value in values.items()}
        yield Carrier(
            f"the shortcode [{shortcode.hook}]",
            "attribute",
            "A contributor",
            texts,
            marked,
            shortcode,
        )
    for block in [one for one in front.blocks if one.stands_alone][:12]:
        if renderer := renderer_of(session, block):
            values = attributes_of(session, block)
            texts = {n: v.sent for n, v in values.items() if isinstance(v.sent, str)}
            marked = partial(_in_block, block.name, values)
            yield Carrier(
                f"the block {block.name}", "attribute", "A contributor", texts, marked, renderer
            )


def _showing(content: str) -> Scenarios:
    return (scenario("Show it with a marker", "shortcode", shortcode=content),)


def _in_shortcode(shortcode: Callback, values: Values, markers: Sequence[Marker]) -> Scenarios:
    known = {name: value for name, value in values.items() if value.trust > Trust.GUESSED}
    text = shortcode_text(
        shortcode.hook, {n: v for n, v in known.items() if Marker(n) not in markers}
    )
    added = "".join(f' {marker.key}="{for_shortcode(marker.text())}"' for marker in markers)
    enclosed = f"Some words.[/{shortcode.hook}]" if shortcode.parameters > 1 else ""
    return _showing(f"{text[:-1]}{added}]{enclosed}")


def _in_block(name: str, values: Values, markers: Sequence[Marker]) -> Scenarios:
    # WordPress removes tags from the attributes of a contributor's blocks.
    marked = {m.key: Value(m.text(with_tags=False), Trust.GUESSED) for m in markers}
    return _showing(block_text(name, values | marked))


def of_screen(session: AuditSession, view: View) -> Carrier:
    """The query parameters that the code behind a screen reads."""
    screen, source = view.screen, session.source
    start = code_of(session, screen.callback)
    lines = (
        sorted(session.coverage.function_lines(view.page.records))
        if screen.is_own or not screen.is_admin
        else []
    )
    ran = [
        Spot(file, node) for file, line in lines[:300] if (node := source.function_at(file, line))
    ]
    reads = inputs_of(source, start) if start else []
    keys = [
        read.name for read in reads if read.carrier in ("query", "either") and read.shape != "nonce"
    ]
    keys += [key for spot in ran for key in query_keys(spot.node)]
    if screen.is_own:
        keys += [key for file in _templates(session) for key in query_keys(source.root(file))]
    return Carrier(
        f"the {screen.name}",
        "query parameter",
        "Anyone who gets a link followed",
        dict.fromkeys(keys, "1"),
        partial(_in_query, view),
        screen.callback,
    )


def _templates(session: AuditSession) -> list[str]:
    files = session.plugin.files
    read = (f for f in session.source.php_files if b"$_GET" in files[f] or b"$_REQUEST" in files[f])
    return [file for file in read if b"function " not in files[file]][:20]


def _in_query(view: View, markers: Sequence[Marker]) -> Scenarios:
    *before, opening = view.screen.scenarios
    data = {marker.key: marker.text() for marker in markers}
    url, user = opening.get("url", "{page}"), view.screen.request.user
    if "shortcode" in opening:
        where = {"page": {"selector": "link[rel=canonical]", "attribute": "href"}}
        before.append(opening | {"capture": where})
    told = scenario("Open it with a marker", "endpoint", user, url=url, method="GET", data=data)
    return (*before, told | {"assertions": ANY_ANSWER})


def of_use(session: AuditSession, use: Use) -> Carrier:
    """Sent by the lowest role that can, since only that shows whether it must be escaped."""
    user, first = _lowest_sender(session, use)
    scenarios = tuple(told | {"user": user} for told in use.scenarios)
    told = scenarios[-1]
    values: dict[str, Any] = dict(_flat(told.get("data") or told.get("json") or {}))
    if use.kind == "form":
        typed = dict(_flat(use.scenarios[-1].get("fields", {})))
        ids = {n: v for n, v in use.request.fields if v.isdigit() and re.search(r"id\]?$", n)}
        values = typed if use.is_handled_by_core else ids | typed
    elif use.kind == "link":
        values = {k: v for k, v in parse_qsl(use.request.url.partition("?")[2]) if v.isdigit()}
    elif use.kind == "route" and re.search(
        r"\[\^/\]|\.[+*]", use.callback.hook if use.callback else ""
    ):
        values[_IN_PATH] = "1"
    sender = "A visitor" if user == ANONYMOUS else f"A logged-in {user}"
    values = {key: value for key, value in values.items() if not NONCE.fullmatch(value)}
    return Carrier(
        use.name,
        "field",
        sender,
        values,
        partial(_in_use, use, (*first, *scenarios), values),
        use.callback,
        use.history,
        must_be_escaped=user not in (ADMINISTRATOR, "editor"),
        answer_counts=user == ANONYMOUS or (use.kind == "action" and "nonce_action" not in told),
    )


_IN_PATH = "path"


def _lowest_sender(session: AuditSession, use: Use) -> tuple[str, Scenarios]:
    """And the scenarios that give that role something to edit."""
    told, user = use.scenarios[-1], use.request.user
    url = str(use.scenarios[0].get("url", ""))
    if user != ADMINISTRATOR:
        return user, ()
    if url.endswith("/profile.php"):
        return "subscriber", ()
    if post := re.search(r"post\.php\?post=([^&]+)", url):
        who = {"author_id": {"json": "id"}}
        asking = scenario(
            "Find the author", "endpoint", "author", url="/wp-json/wp/v2/users/me", capture=who
        )
        giving = command(
            "Give the author the post", f"wp post update {post[1]} --post_author={{author_id}}"
        )
        return "author", (asking, giving)
    for role in _LOWER_ROLES:
        nonce = told.get("nonce_action")
        gets_nonce = (
            use.kind == "action" and nonce and session.audit.nonces.page_giving(nonce, role)
        )
        if gets_nonce or any(p.user == role and p.url == url for p in session.audit.uses.served):
            return role, ()
    return user, ()


def _flat(data: object, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _flat(value, f"{name}[{key}]" if name else key)
    elif isinstance(data, str):
        yield name, data


def _in_use(
    use: Use, scenarios: Scenarios, values: Mapping[str, str], markers: Sequence[Marker]
) -> Scenarios:
    told = json.loads(json.dumps(scenarios[-1]))
    marked = {marker.key: marker.text(values[marker.key][:14]) for marker in markers}
    if use.kind == "form":
        told["fields"] = told.get("fields", {}) | marked
    elif use.kind == "link":
        told["url"] += f"&{urlencode(marked)}"
    else:
        if use.kind == "route" and _IN_PATH in marked and values[_IN_PATH] == "1":
            text = quote(Marker(_IN_PATH).text(with_tags=False))
            told["url"] = f"{told['url'].rpartition('/')[0]}/{text}"
            del marked[_IN_PATH]
        for name, text in marked.items():
            *outer, last = re.findall(r"[^\[\]]+", name)
            place = told.get("data") or told.get("json")
            for key in outer:
                place = place[key]
            place[last] = text
    return (*scenarios[:-1], told | {"assertions": ANY_ANSWER})
