"""Assertions on the part of a page that is the plugin's."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from plugincompass.checks.actions.page_parts import own_part
from plugincompass.checks.html import visible_lines, visible_text
from plugincompass.checks.suggesting.expecting import Expected, Runs, most_telling, will_last
from plugincompass.checks.suggesting.worked_out import Code, admin_content, varied

_NAME = re.compile(r"[A-Za-z][\w-]{2,}", re.A)
_PLAIN_VALUE = re.compile(r"[^'\\\n{}]{0,80}")
_FIELD_VALUE = re.compile(r" ?\[[^\]]*\] ?")
_CODE = re.compile(r"<(script|style)\b.*?</\1>|<!--.*?-->", re.S)
_AREAS = ("#wpbody-content > :not([id^=screen-meta])", ".entry-content")
_TALLIED = ("[checked]", "[selected]", "[disabled]", "[hidden]", "[value='']", "tr", "*")
_FRAME = ("adminmenumain", "wpadminbar", "screen-meta")
_MOST_TEXTS, _MOST_FIXED_TEXTS, _MOST_NODES, _LONGEST_TEXT = 8, 2, 3000, 160
_MOST_FIELDS, _MOST_NAMES, _MOST_WORKED_OUT = 24, 3, 16


@dataclass
class Markup:
    """Knows what is not the plugin's, and what earlier scenarios expect already."""

    code: Code
    expected: set[object] = field(default_factory=set)

    def of_page(
        self, runs: Runs, without: Sequence[str], label: str, *, is_own: bool, in_browser: bool
    ) -> Expected:
        """`without` are pages that hold all that is there without the plugin."""
        pages = [step.page.text if step.page else "" for step in runs.steps]
        parts = [
            step.rendered if step.rendered is not None else own_part(page) if is_own else page
            for step, page in zip(runs.steps, pages, strict=True)
        ]
        foreign = " ".join(
            [*map(visible_text, without), *(t for page in without for t in _nodes(page))]
        )

        def own(split: Callable[[str], list[str]]) -> list[str]:
            texts = (t for t in runs.parts(map(split, parts)) if len(t) > 1 and t not in foreign)
            lasting = (text for text in texts if not self.code.names_version(text))
            return [text for text in lasting if is_own or self._is_plugins(text)]

        # In a browser it would have to be visible, which the markup does not tell.
        text = "" if in_browser else _longest_run(own(_texts), [*map(visible_text, pages)])
        raw = [t for t in own(_nodes) if t not in text and all(t in page for page in pages)]
        counts = (_tallies(pages) if is_own else {}) | self._counts(pages, without)
        fixed = [text for text in self._new(raw) if self.code.spells(text)]
        made = [text for text in self._new(raw) if text not in fixed]
        contains = [*most_telling(made, _MOST_TEXTS), *most_telling(fixed, _MOST_FIXED_TEXTS)]
        self.expected |= {*contains}
        contains += self.worked_out(runs, without, label, only_content=in_browser)
        return {"contains": contains, "selector_count": counts, "expected_text": text}

    def worked_out(
        self, runs: Runs, without: Sequence[str], label: str, *, only_content: bool = False
    ) -> list[str]:
        """Such as a bar's width, a link's query, a count, or a setting in a page's own styles."""
        code, first = self.code, runs.steps[0]
        pages = [step.page.text if step.page else "" for step in runs.steps]
        content = first.rendered or admin_content(pages[0])
        steady = runs.parts(map(code.pieces_in, pages))
        # Of an address only the query is the plugin's.
        cut = (re.sub(r"^\w+=.{1,2}\{site_url\}[^?]*", "", p)[:_LONGEST_TEXT] for p in steady)
        # Each part of the plugin may work its content out anew, but not what is around it.
        keys = {p: (label * (p in content), p) for p in cut if p in content or not only_content}
        new = [
            piece
            for piece, key in keys.items()
            if key not in self.expected and len(piece) > 4 and not code.names_version(piece)
            if code.has_worked_out(piece) or (piece.endswith("<") and not code.spells(piece))
            if all(piece in page for page in pages) and not any(piece in page for page in without)
        ]
        self.expected |= {keys[piece] for piece in varied(new, _MOST_WORKED_OUT)}
        return varied(new, _MOST_WORKED_OUT)

    def _is_plugins(self, text: str) -> bool:
        words = re.findall(r"[^\W\d]{3,}(?: [^\W\d]+){1,2}|zq[a-z]{4}", text)
        return any(word.startswith("zq") or word in self.code for word in words)

    def _new(self, texts: list[str]) -> list[str]:
        return [text for text in texts if text not in self.expected and len(text) > 3]

    def _counts(self, pages: list[str], without: Sequence[str]) -> dict[str, int]:
        documents, bare = ([*map(LexborHTMLParser, texts)] for texts in (pages, without))

        def steady(selectors: Iterable[str]) -> Iterator[tuple[str, int]]:
            for selector in dict.fromkeys(selectors):
                count, *others = {len(document.css(selector)) for document in documents}
                is_new = count and not others and (selector, count) not in self.expected
                if is_new and not any(document.css_first(selector) for document in bare):
                    yield selector, count

        nodes = documents[0].css("[id], [class], [name]")[:_MOST_NODES]
        named = [selector for node in nodes for selector in self._selectors_of(node)]
        # What a field holds depends on what was stored.
        fields = [selector for selector in named if re.search(r"\] ?\[|^meta", selector)]
        found = dict(islice(steady(fields), _MOST_FIELDS))
        found |= islice(steady(s for s in named if s not in fields), _MOST_NAMES)
        self.expected |= {*found.items()}
        return found

    def _selectors_of(self, node: LexborNode) -> Iterator[str]:
        given = {key: value or "" for key, value in node.attributes.items()}
        if node.tag in ("html", "body") or any(a.id in _FRAME for a in _ancestors(node)):
            return
        if given.get("type") == "submit" or given.get("name") in ("action", "option_page"):
            return
        if node.tag == "meta" and _PLAIN_VALUE.fullmatch(content := given.get("content", "")):
            yield from [f"meta[content='{content}']"] * will_last(content)
        name, value = given.get("name", ""), given.get("value", "")
        if self._is_named(re.split(r"\[", name)[0]) and _PLAIN_VALUE.fullmatch(name):
            field = f"{node.tag}[name='{name}']"
            if node.tag == "select" and (chosen := node.css_first("option[selected][value]")):
                value = chosen.attributes["value"] or ""
                is_plain = _PLAIN_VALUE.fullmatch(value) and will_last(value)
                yield f"{field} [selected][value='{value}']" if is_plain else field
            elif given.get("type") in ("checkbox", "radio"):
                is_plain = _PLAIN_VALUE.fullmatch(value) and "value" in given
                which = f"[value='{value}']" * bool(is_plain)
                yield f"{field}{which}[checked]" if "checked" in given else field
            elif value and _PLAIN_VALUE.fullmatch(value) and will_last(value):
                yield f"{field}[value='{value}']"
            else:
                yield field
        # WordPress adds an ending to the handle of a script or style.
        if self._is_named(re.sub("-(css|js)$", "", id := given.get("id", ""))) and not name:
            yield f"#{id}"
        yield from (f".{one}" for one in given.get("class", "").split() if self._is_own_class(one))

    def _is_named(self, name: str) -> bool:
        return bool(_NAME.fullmatch(name)) and name in self.code

    def _is_own_class(self, name: str) -> bool:
        return self._is_named(name) and bool(re.search("[-_]", name))


def _area_of(document: LexborHTMLParser) -> str | None:
    """A page that has none of WordPress's frames is wholly the plugin's."""
    if not document.css_first("#wpbody, .wp-site-blocks, .entry-content"):
        return "html"
    return next((area for area in _AREAS if document.css_first(f"{area} *")), None)


def _tallies(pages: list[str]) -> dict[str, int]:
    """How many choices, rows and elements the plugin's part has, which shows one that comes or goes."""
    documents, found = [*map(LexborHTMLParser, pages)], dict[str, int]()
    area = _area_of(documents[0])
    for selector in (f"{area} {part}" for part in _TALLIED if area):
        counts = {len(document.css(selector)) for document in documents}
        found |= {selector: counts.pop()} if len(counts) == 1 and 0 not in counts else {}
    return found


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while node.parent:
        yield (node := node.parent)


def _texts(html: str) -> list[str]:
    """A scenario does not see what a field holds as text."""
    return [part for line in visible_lines(html) for part in _FIELD_VALUE.split(line) if part]


def _nodes(html: str) -> list[str]:
    """The texts between tags, as `contains` finds them."""
    return [*filter(None, map(str.strip, re.split(r"<[^>]*>", _CODE.sub("", html))))]


def _longest_run(texts: Sequence[str], pages: Collection[str]) -> str:
    """The most telling of the stretches in which the texts follow each other on every page."""
    runs = [""]
    for text in (text[:_LONGEST_TEXT] for text in texts):
        joined = f"{runs[-1]} {text}".strip()
        if len(joined) <= _LONGEST_TEXT and all(joined in page for page in pages):
            runs[-1] = joined
        elif all(text in page for page in pages):
            runs.append(text)
    return next(iter(most_telling([*filter(None, runs)], 1)), "")
