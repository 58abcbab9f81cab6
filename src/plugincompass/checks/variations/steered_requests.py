"""A journey's last request, with some of its input changed."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlencode

from plugincompass.checks.actions.action import Action, Journey, joined, legs_of
from plugincompass.checks.actions.requests import form_fields
from plugincompass.checks.explore.content import block_text
from plugincompass.checks.explore.needed_values import field_for, text_for
from plugincompass.checks.explore.page_inputs import NOT_VARIED, opened_with
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.explore.values import Value, value_for_schema
from plugincompass.checks.forms.request_texts import texts_of_request, with_texts
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.forms.structured_values import sample_with
from plugincompass.checks.inventory import Schema
from plugincompass.checks.rules.locating import code_of
from plugincompass.checks.rules.made_up import MadeUp
from plugincompass.checks.site.request import is_visitor
from plugincompass.checks.variations.plain_requests import plain_request
from plugincompass.source.dependence import Trust
from plugincompass.source.inputs import attributes_read, key_of
from plugincompass.source.plugin_source import PluginSource, Spot
from plugincompass.source.steering import Need, Want, Way
from plugincompass.source.structure import structure_of

_LOW_ROLE = "subscriber"
_REQUESTS = ("form", "endpoint", "ajax", "shortcode")
# What ends the name of the journey's last action, and the journey.
Try = tuple[str, Journey]


def steered(visit: Visit, way: Way, settings: Sequence[Visit]) -> Try | None:
    """None if the journey cannot carry it, or already does. `settings` are forms that were saved."""
    action = visit.action
    if action.scenario["type"] not in _REQUESTS or action.asks or not visit.trace.pages:
        return None
    if any(need.want is Want.LOW_ROLE for need in way):
        return _as_low_role(visit)
    found = _with_attributes(visit, way) or _with_block_attributes(visit, way)
    return found or _in_the_request(visit, way) or _saved_before(visit, way, settings)


def _changes(way: Way, sent: Mapping[str, str]) -> dict[str, tuple[Need, str]]:
    """By a field's name."""
    changes = dict[str, tuple[Need, str]]()
    for need in way:
        name = field_for(need, sent) or (need.carrier and need.key)
        is_settled = name in changes and need.want is Want.SOME
        if (
            name
            and not is_settled
            and (text := text_for(need, sent.get(name, ""))) != sent.get(name, "")
        ):
            changes[name] = need, text
    return changes if NOT_VARIED.isdisjoint(changes) else {}


def _in_the_request(visit: Visit, way: Way) -> Try | None:
    changes = _changes(way, _sent_by(visit))
    if not changes or not all(_can_carry(visit, need) for need, _ in changes.values()):
        return None
    return _named({name: text for name, (_, text) in changes.items()}), _with(visit, changes)


def _saved_before(visit: Visit, way: Way, settings: Sequence[Visit]) -> Try | None:
    """What the code has from the database was sent by an earlier step, or is a setting."""
    if any(need.carrier for need in way):
        return None
    *before, leg = legs_of(visit.journey)
    earlier = (Visit(one, visit.state) for one in [*visit.trace.history][len(leg) :])
    for saving in (*(one for one in earlier if one.trace.writes), *settings):
        is_entered = saving.action.form or saving.action.exchange
        if is_entered and (found := _in_the_request(saving, way)):
            detail, journey = found
            if saving in settings:
                return f"{detail} saved", (*joined(before), *legs_of(journey)[-1], *leg)
            return f"{detail} saved", (*journey, *visit.journey[len(journey) :])
    return None


def _named(texts: Mapping[str, str]) -> str:
    return " with " + "&".join(f"{name}={text[:20]}" for name, text in texts.items())


def _sent_by(visit: Visit) -> dict[str, str]:
    written = visit.action.scenario
    return dict([*visit.trace.sent, *form_fields(written.get("json"))]) | texts_of_request(written)


def _is_get(visit: Visit) -> bool:
    return visit.trace.request.method == "GET" or visit.action.scenario["type"] == "shortcode"


def _can_carry(visit: Visit, need: Need) -> bool:
    is_get, is_form = _is_get(visit), visit.action.scenario["type"] == "form"
    is_query_of_a_post = need.carrier == "query" and is_form and not is_get
    return not (need.carrier == "file" or (need.carrier == "body" and is_get) or is_query_of_a_post)


def _with(visit: Visit, changes: Mapping[str, tuple[Need, str]]) -> Journey:
    action, texts = visit.action, {name: text for name, (_, text) in changes.items()}
    data = action.scenario.get("data", {})
    if action.scenario["type"] == "form":
        # A box that is not ticked is not sent at all.
        fields = action.scenario.get("fields", {})
        off = {name: False for name, text in texts.items() if not text and fields.get(name) is True}
        others = {name: text for name, text in texts.items() if name not in off}
        return (
            *visit.journey[:-1],
            action.with_keys(fields=fields | off or None, data=data | others or None),
        )
    if _is_get(visit):
        *before, last = opened_with(visit, data=data | texts)
        return (*before, replace(last, kind="call"))
    for name, (need, text) in changes.items():
        action = _carrying(action, name, need, text)
    return (*visit.journey[:-1], action)


def _carrying(action: Action, name: str, need: Need, text: str) -> Action:
    written = action.scenario
    part = "json" if isinstance(written.get("json"), dict) else "data"
    body = written.get(part, {})
    if need.carrier == "query":
        url = written.get("url", "")
        return action.with_keys(url=f"{url}{'&' if '?' in url else '?'}{urlencode({name: text})}")
    if need.want is Want.ABSENT and name in body:
        return action.with_keys(**{part: {key: one for key, one in body.items() if key != name}})
    if name in texts_of_request(written) or (part == "data" and "json" in written):
        return replace(action, scenario=with_texts(written, {name: text}))
    return action.with_keys(**{part: body | {name: text}})


def _with_attributes(visit: Visit, way: Way) -> Try | None:
    """Of two attributes with one name, WordPress takes the last."""
    action, source = visit.action, visit.trace.source
    opening = re.match(r"\[[^\]]+", action.scenario.get("shortcode", ""))
    if not (opening and action.kind == "content" and (code := code_of(source, action.callback))):
        return None
    names = [read.name for read in attributes_read(source, code)]
    found = ((field_for(need, names), need) for need in way if not need.carrier)
    texts = {name: text_for(need, "") for name, need in found if name}
    if not texts or any(re.search(r'["\[\]<]', name + text) for name, text in texts.items()):
        return None
    added = "".join(f' {name}="{text}"' for name, text in texts.items())
    written = opening[0] + added + opening.string[opening.end() :]
    return _named(texts), (*visit.journey[:-1], action.with_keys(shortcode=written))


def _with_block_attributes(visit: Visit, way: Way) -> Try | None:
    action, blocks = visit.action, visit.state.survey.front.blocks
    block = next((one for one in blocks if action.label == f"block {one.name}"), None)
    pattern = rf"<!-- wp:{re.escape(block.name) if block else ''} (?:(\{{.*?\}}) )?/-->"
    if not (block and (written := re.search(pattern, action.scenario.get("shortcode", "")))):
        return None
    given = json.loads(written[1] or "{}")
    found = ((field_for(need, block.attributes), need) for need in way if not need.carrier)
    texts = {name: text_for(need, "") for name, need in found if name}
    wanted = given | {
        name: _as_declared(name, text, block.attributes[name]) for name, text in texts.items()
    }
    if wanted == given:
        return None
    text = block_text(block.name, {name: Value(one, Trust.GUESSED) for name, one in wanted.items()})
    content = written.string.replace(written[0], text, 1)
    return _named(texts), (*visit.journey[:-1], action.with_keys(shortcode=content))


def _as_declared(name: str, text: str, schema: Schema) -> object:
    """WordPress drops an attribute that has not the declared type."""
    kind = schema.get("type")
    if kind == "boolean":
        return text not in ("", "0", "false")
    if kind in ("integer", "number"):
        return int(text) if re.fullmatch(r"-?\d{1,15}", text) else int(bool(text))
    if kind in ("array", "object"):
        return value_for_schema(name, schema).sent if text else []
    return text


def _as_low_role(visit: Visit) -> Try | None:
    """With a nonce of that user's own, since the role is mostly looked at after it."""
    action = visit.action
    # WordPress itself keeps them out of an admin page.
    if action.kind not in ("form", "link", "call") or "page=" in visit.trace.url:
        return None
    if is_visitor(action.user) or action.user == _LOW_ROLE:
        return None
    plain = plain_request(visit)
    nonce = {"nonce_action": plain.nonce_action, "nonce_field": plain.nonce_field}
    return "", plain.sent(_LOW_ROLE, MadeUp(), "", **(nonce if plain.nonce_action else {}))


def with_documents(visit: Visit, site: SiteMap) -> Iterator[Try]:
    """A field or an upload that the plugin decodes as JSON gets the keys that it looks for."""
    *before, action = visit.journey
    for name, typed in texts_of_request(action.scenario).items():
        is_new = (TOKEN.search(typed) or name in action.scenario.get("fields", ())) and site.is_new(
            "document", name
        )
        if is_new and (text := _json_for(key_of(name), site.source)):
            sending = replace(action, scenario=with_texts(action.scenario, {name: text}))
            yield f" with JSON as {name}", (*before, sending)
    files = action.scenario.get("files", ())
    if (
        files
        and site.is_new("document", action.label)
        and (text := _json_for("tmp_name", site.source))
    ):
        uploads = {key: {"name": "sample.json", "content": text} for key in files}
        yield " with a JSON file", (*before, action.with_keys(files=uploads))


def _json_for(key: str, source: PluginSource) -> str:
    named = (Spot(file, node.parent) for file, node in source.strings(key) if node.parent)
    reads = (spot for spot in named if spot.node.type == "subscript_expression")
    decoded = structure_of(source, *reads).decoded
    return (
        json.dumps(sample_with(decoded, key)) if decoded and (decoded.keys or decoded.items) else ""
    )
