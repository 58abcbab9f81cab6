"""What a step showed and stored, in a form that two runs of a plugin can be compared by."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from plugincompass.checks.html import plain
from plugincompass.checks.site.request import Page, Request
from plugincompass.findings.blame import Blame
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Records, Write

Kind = Literal["text", "element", "asset", "write"]

_MOST_CHARACTERS = 2_000_000
_LONGEST_VALUE = 300
# These are worth noting even with no id or class.
_CONTROLS = {"a", "button", "form", "iframe", "img", "input", "meta", "select", "table", "textarea"}
_NOT_CONTENT = re.compile(r"\ufeff|\0|```(php)?|<!\[CDATA\[|\]\]>")
# Nonces, ids, dates and measurements. A small number that stands alone is content.
_VARYING = re.compile(
    r"\b[a-f]{8,}\b|\b\d[\d.,]* ?(?:ms|s|sec\w*|min\w*|[KMG]i?B|quer\w+)\b"
    r"|\b(?!\d{1,3}\b(?![:./-]\d))[^\W_]*\d[^\W_]*(?:[:./-]\d+)*|(?<=\w[-/=])\d{1,3}\b"
)


class Trait(NamedTuple):
    kind: Kind
    value: str
    # The tags around it, or the table and key. Noise is known by its place.
    place: str


class Outcome(NamedTuple):
    status: int
    # Where a redirect led. Empty without one.
    moved_to: str
    is_json: bool


@dataclass
class Behaviour:
    step: str
    has_failed: bool = False
    has_crashed: bool = False
    # Something was printed ahead of the document.
    is_garbled: bool = False
    faults: set[FindingType] = field(default_factory=set)
    outcomes: list[Outcome] = field(default_factory=list)
    traits: Counter[Trait] = field(default_factory=Counter)


def steady(text: str) -> str:
    """Without what differs from one run to the next."""
    return sys.intern(_VARYING.sub("#", plain(text[: 4 * _LONGEST_VALUE]))[:_LONGEST_VALUE])


def steady_name(name: str) -> str:
    """In a name or URL, even a small number is likely to be an id."""
    return sys.intern(re.sub(r"\d+", "#", steady(name)))


def behaviour_of(
    name: str,
    pages: Sequence[tuple[Request, Page]],
    records: Records,
    faults: Sequence[Fault],
    blame: Blame,
) -> Behaviour:
    seen, site_url = Behaviour(name, has_crashed=records.has_crash), blame.site.url
    seen.faults = {fault.type for fault in faults if fault.level == "error"}
    for request, page in pages:
        # A static file says nothing that the page which names it does not.
        if page.request_id:
            _take_in_page(seen, request, page, site_url)
    for write in records.of(Write):
        if blame.of_stack(write.stack).source == "plugin":
            seen.traits[_write_trait(write, site_url)] += 1
    return seen


def _without_site(text: str, site_url: str) -> str:
    site = site_url.partition("//")[2].rstrip("/")
    return text.replace(site, "site").replace(site.replace("/", "\\/"), "site")


def _take_in_page(seen: Behaviour, request: Request, page: Page, site_url: str) -> None:
    text = _without_site(_NOT_CONTENT.sub("", page.text[:_MOST_CHARACTERS]), site_url).strip()
    if page.records.has_crash:
        text = _before_error_page(text)
    try:
        traits, is_json = list(_json_traits(json.loads(text))), True
    except (ValueError, RecursionError):
        traits, is_json = list(_markup_traits(text)), False
        seen.is_garbled |= text.lower().find("<!doctype") > 0
        seen.is_garbled |= "json" in page.headers.get("content-type", "")
    seen.traits.update(traits)
    path = urlsplit(_without_site(page.url, site_url)).path
    has_moved = path != urlsplit(_without_site(request.url, site_url)).path
    seen.outcomes.append(Outcome(page.status, steady_name(path) if has_moved else "", is_json))


def _before_error_page(text: str) -> str:
    """WordPress's word of a fatal error is the fault, and no part of the page."""
    if (end := text.rfind('<div class="wp-die-message">')) < 0:
        return text
    if 'id="error-page"' in text[max(0, end - 200) : end]:
        end = max(0, text.rfind("<!DOCTYPE", 0, end))
    return text[:end]


def _json_traits(value: object, place: str = "") -> Iterator[Trait]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _json_traits(item, steady_name(key))
    elif isinstance(value, list):
        for item in value:
            yield from _json_traits(item, place)
    elif isinstance(value, str) and "<" in value:
        yield from _markup_traits(value)
    elif value != "":
        is_id = place.lower().endswith("id")
        yield Trait("text", (steady_name if is_id else steady)(f"{place}: {value}"), place)


def _markup_traits(text: str) -> Iterator[Trait]:
    root = LexborHTMLParser(text).root
    ahead: list[tuple[LexborNode, tuple[str, ...]]] = [(root, ())] if root else []
    while ahead:
        node, around = ahead.pop()
        tag, place = node.tag or "", sys.intern(" ".join(around))
        if tag == "-text":
            if words := steady(node.text_content or ""):
                yield Trait("text", words, place)
        elif tag in ("script", "style", "link"):
            given = node.attributes
            url = (given.get("src") or given.get("href") or "").partition("?")[0]
            yield Trait("asset", steady_name(url or given.get("id") or node.text()[:80]), tag)
        elif tag[:1].isalpha():
            yield from (Trait("element", name, f"{place} {tag}") for name in _names_of(node, tag))
            inside = (*around[-3:], tag)
            ahead += ((child, inside) for child in node.iter(include_text=True))


def _names_of(node: LexborNode, tag: str) -> Iterator[str]:
    """As selectors."""
    given = node.attributes
    for name in (given.get("class") or "").split():
        yield f"{tag}.{steady_name(name)}"
    if name := given.get("id") or "":
        yield f"{tag}#{steady_name(name)}"
    if tag in _CONTROLS:
        target = given.get("name") or given.get("href") or given.get("src") or ""
        yield f"{tag}[{steady_name(target.partition('?')[0])}]" if target else tag


def _write_trait(write: Write, site_url: str) -> Trait:
    place = f"{write.table} {steady_name(write.key)}".strip()
    # What comes before the table's name holds the site's prefix, and the list of columns is long.
    rest = write.query.partition(write.table)[2]
    rest = rest.partition(" VALUES ")[2].partition(" ON DUPLICATE ")[0] or rest
    is_option = write.table == "options"
    value = (steady if is_option else steady_name)(_without_site(rest.strip("` "), site_url))
    return Trait("write", f"{write.verb} {place}: {value}", place)
