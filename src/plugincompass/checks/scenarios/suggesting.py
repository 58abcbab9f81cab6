"""Scenarios that expect what the audit saw, as far as it will be the same on the next run."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from plugincompass.checks.actions.page_parts import own_part
from plugincompass.checks.explore.site_map import SiteMap
from plugincompass.checks.html import plain
from plugincompass.checks.inventory import Survey
from plugincompass.checks.site.request import ScenarioData
from plugincompass.findings.records import Rendered
from plugincompass.models.result import Sighting
from plugincompass.plugins.bundle import Bundle

_MOST_OF_A_TYPE = 8
_MOST_NODES = 200
_NOT_CONTENT = ".notice, .update-nag, .updated, .error, [hidden], .screen-reader-text"
_NAME = re.compile(r"[A-Za-z][\w-]*", re.A)


def sightings_in(site: SiteMap, survey: Survey) -> Iterator[Sighting]:
    """The first and plainest use of each thing. Forms come after the pages, which they change."""
    seen = [
        v
        for v in site.visits
        if v.state.is_fresh and v.trace.is_sound and not (v.action.change or v.action.doubt)
    ]
    seen = [
        v
        for v in seen
        if v.trace.page.status == 200 and not v.action.detail and len(v.way) == len(v.leg)
    ]
    for visit in sorted(seen, key=lambda visit: (visit.action.kind == "form", visit.action.check)):
        action, trace, name = visit.action, visit.trace, f"The {visit.action.label}"
        written = {
            key: value
            for key, value in action.scenario.items()
            if key not in ("assertions", "method")
        }
        rendered = trace.records.of(Rendered)
        if action.check == "admin-pages" and action.kind == "own page" and not trace.page.earlier:
            yield Sighting(
                {"name": f"{name} opens", "type": "admin_page", "url": trace.url}, trace.page.text
            )
        elif action.check in ("shortcodes", "blocks") and rendered and rendered[-1].message.strip():
            name = name.replace("[", "").replace("]", "")
            yield Sighting({"name": f"{name} is shown", **written}, rendered[-1].message)
        elif action.check == "rest-routes" and trace.request.method == "GET":
            name = f"The route {written['url'].removeprefix('/wp-json')} answers"
            yield Sighting({"name": name, **written}, trace.page.text)
        elif (
            action.kind == "form"
            and action.check in ("forms", "settings")
            and trace.writes
            and len(visit.leg) == 2
        ):
            page = {
                key: value
                for key, value in visit.leg[0].scenario.items()
                if key in ("url", "shortcode")
            }
            yield Sighting(
                {"name": f"Sending the {action.label} stores something", **written, **page}
            )
    for hook in sorted(survey.hooks):
        yield Sighting({"name": f"The plugin is hooked on {hook}", "type": "hook", "hook": hook})


def suggest_scenarios(sightings: Iterable[Sighting], plugin: Bundle) -> list[ScenarioData]:
    """Hooks prove little, so they serve only a plugin that showed nothing else."""
    source = b"\0".join(text for name, text in plugin.files.items() if name.endswith(".php"))
    scenarios: dict[str, ScenarioData] = {}
    types: Counter[str] = Counter()
    for written, output in sightings:
        kind = written["type"]
        if types[kind] >= _MOST_OF_A_TYPE or (kind == "hook" and types.keys() - {"hook"}):
            continue
        if (expected := _expectations(kind, output, source)) is not None:
            scenarios.setdefault(written["name"], written | expected)
            types[kind] += 1
    return list(scenarios.values())


def _expectations(kind: str, output: str, source: bytes) -> dict[str, Any] | None:
    if kind == "hook":
        # It fails by itself once the callback is gone.
        return {}
    if kind == "form":
        return {"assertions": {"stores": True}}
    if kind == "endpoint":
        return {"assertions": {"status_code": 200, **_of_json(output, source)}}
    is_admin_page = kind == "admin_page"
    html = own_part(output, without=_NOT_CONTENT) if is_admin_page else output
    text, selector = _own_text(html, source), _own_selector(html, source)
    expected: dict[str, Any] = {"expected_text": text} if text else {}
    if is_admin_page and text:
        # The menu often has the same words.
        expected["selector"] = "#wpbody-content"
    if selector and is_admin_page:
        selector = f"#wpbody-content {selector}"
    if selector and text:
        count = len(LexborHTMLParser(output).css(selector))
        # A theme may use the same class around a shortcode.
        if count == 1:
            expected["assertions"] = {"selector_count": {selector: 1}}
    elif selector:
        expected["selector"] = selector
    return expected or None


def _is_written_in(source: bytes, text: str) -> bool:
    """A date, an id or a nonce is not, and would differ next time."""
    return text.encode(errors="replace") in source


def _own_text(html: str, source: bytes) -> str | None:
    document = LexborHTMLParser(html)
    document.strip_tags(["script", "style", "template", "textarea", "noscript"])
    nodes = document.body.traverse(include_text=True) if document.body else ()
    texts = [plain(node.text()) for node in nodes if node.tag == "-text"]
    for text in [text for text in texts if text][:_MOST_NODES]:
        # The fixed words before or after a number count too.
        for part in (text, *map(str.strip, re.split(r"\d+", text))):
            is_words = 4 <= len(part) <= 100 and not re.search(r"[{}]", part)
            if is_words and re.search(r"[^\W\d]", part) and _is_written_in(source, part):
                return part
    return None


def _own_selector(html: str, source: bytes) -> str | None:
    for node in LexborHTMLParser(html).css("body [id], body [class], body [name]")[:_MOST_NODES]:
        given = {key: node.attributes.get(key) or "" for key in ("id", "class", "name")}
        forms = [("#{}", given["id"]), ("[name={}]", given["name"])]
        forms += [(".{}", name) for name in given["class"].split() if name != "wrap"]
        for form, name in forms:
            if len(name) >= 4 and _NAME.fullmatch(name) and _is_written_in(source, name):
                return f"{node.tag}{form.format(name)}"
    return None


def _of_json(output: str, source: bytes) -> dict[str, Any]:
    try:
        reply = json.loads(output)
    except (ValueError, RecursionError):
        return {}
    if isinstance(reply, list):
        return {"json_length": {"$": len(reply)}}
    if not isinstance(reply, dict):
        return {"json": {"$": reply}} if _is_fixed(reply, source) else {}
    keys = [key for key in reply if key.isidentifier() and _is_written_in(source, key)][:5]
    values = {key: reply[key] for key in keys if _is_fixed(reply[key], source)}
    expected = {"json": values, "contains": [f'"{key}":' for key in keys if key not in values]}
    return {name: value for name, value in expected.items() if value}


def _is_fixed(value: object, source: bytes) -> bool:
    is_words = isinstance(value, str) and len(value) <= 100 and not re.search(r"[\d{}]", value)
    return isinstance(value, bool) or (is_words and _is_written_in(source, str(value)))
