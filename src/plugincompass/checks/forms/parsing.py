"""The forms in a page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from plugincompass.checks.forms.inline_handlers import SENDS, SETS_A_FIELD, functions_in, leads_to
from plugincompass.checks.html import is_hidden, plain

_CONTROLS = "input, select, textarea, button"
# The block editor posts these together, as one form.
_META_BOX_BASE, _META_BOXES = "metabox-base-form", "form[class*='metabox-location-']"
_HIDING_STYLE = re.compile(
    r"display:none|visibility:hidden|opacity:0(?![.\d])|(left|top|indent):-\d{3}|(?<!-)(height|width):[01](px)?(;|!|$)"
)
_HIDING_CLASS = re.compile(
    r"honey|\bhp\b|\btrap\b|screen-reader|sr-only|d-none|hidden|offscreen|\bhide\b", re.I
)
_TRAP_LABEL = re.compile(r"leave (this|it)?.{0,20}(blank|empty)(?! (to|for|if)\b)|not fill", re.I)


@dataclass
class Control:
    name: str
    # An input's type, or select, textarea or submit.
    kind: str
    # What it sends as the page stands. Empty for an unticked box.
    values: list[str]
    # For a select, each value with its text. For a box or radio button, its own value.
    options: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)
    label: str = ""
    # Kept from people's sight, as a trap for robots is.
    is_concealed: bool = False
    # In a part of the page that only a script could show.
    is_behind_script: bool = False
    # Choosing it runs a script that fills in other fields.
    sets_others: bool = False
    # Its own handler sends a request, which may save it.
    sends_itself: bool = False

    @property
    def is_tickable(self) -> bool:
        return self.kind in ("checkbox", "radio")

    @property
    def is_editable(self) -> bool:
        return self.kind not in ("hidden", "submit") and "readonly" not in self.attributes


@dataclass
class Form:
    action: str
    method: str
    is_multipart: bool
    attributes: dict[str, str]
    controls: list[Control]
    # Those of the elements around it, as #id and .class.
    surroundings: list[str] = field(default_factory=list)

    @property
    def buttons(self) -> list[Control]:
        return [control for control in self.controls if control.kind == "submit"]

    @property
    def fields(self) -> dict[str, list[Control]]:
        """Those that a person can change, by name."""
        named: dict[str, list[Control]] = {}
        for control in self.controls:
            if control.name and control.is_editable:
                named.setdefault(control.name, []).append(control)
        return named

    def named(self, name: str) -> list[Control]:
        """By their name, or else by their label."""
        same = self.fields.get(name) or [c for c in self.controls if c.name == name]
        return same or next(
            (c for c in self.fields.values() if c[0].label == plain(name) != ""), []
        )

    def shown(self, name: str) -> list[str]:
        return [value for control in self.fields.get(name, ()) for value in control.values]

    def hidden(self, name: str) -> str:
        """As PHP reads it, the last of that name wins."""
        named = (c for c in reversed(self.controls) if c.kind == "hidden" and c.name == name)
        return next((control.values[0] for control in named), "")


def forms_in(html: str, url: str, selector: str | None = None) -> list[Form]:
    """`selector` may match a form, or something inside or around one."""
    if "<form" not in html and "<FORM" not in html:
        return []
    document = LexborHTMLParser(html)
    nodes = document.css("form")
    if selector:
        matches = document.css(selector)
        near = [n for m in matches for n in ([*_around(m, "form")] or m.css("form"))]
        nodes = list({node.mem_id: node for node in near}.values())
    boxes = document.css(_META_BOXES)
    if {box.mem_id for box in boxes} & {node.mem_id for node in nodes}:
        base = document.css(f"form.{_META_BOX_BASE}")
        merged = {node.mem_id for node in (*base, *boxes)}
        nodes = [*base, *(node for node in nodes if node.mem_id not in merged)]
    labels = {n.attributes.get("for"): plain(n.text()) for n in document.css("label[for]")}
    forms = [_form(node, document, url, labels) for node in nodes]
    _read_handlers(forms, document)
    return forms


def _read_handlers(forms: Sequence[Form], document: LexborHTMLParser) -> None:
    handlers = [
        (control, control.attributes[event])
        for form in forms
        for control in form.controls
        for event in ("onclick", "onchange", "oninput", "onblur")
        if event in control.attributes
    ]
    if handlers:
        functions = functions_in(node.text() for node in document.css("script:not([src])"))
        for control, handler in handlers:
            control.sets_others |= bool(control.options) and leads_to(
                SETS_A_FIELD, handler, functions
            )
            control.sends_itself |= leads_to(SENDS, handler, functions)


def attributes_of(node: LexborNode) -> dict[str, str]:
    return {name: value or "" for name, value in node.attributes.items()}


def _around(node: LexborNode | None, *tags: str) -> Iterator[LexborNode]:
    """The node itself and its ancestors, innermost first."""
    while node and node.tag not in ("body", "html", "-document"):
        if not tags or node.tag in tags:
            yield node
        node = node.parent


def _form(
    node: LexborNode, document: LexborHTMLParser, url: str, labels: dict[str | None, str]
) -> Form:
    given = attributes_of(node)
    parts = [node]
    if _META_BOX_BASE in given.get("class", ""):
        parts += document.css(_META_BOXES)
        given |= {"action": "post.php", "method": "post"}
    nodes = [n for part in parts for n in part.css(_CONTROLS) if "form" not in n.attributes]
    if name := given.get("id"):
        nodes += [n for n in document.css("[form]") if n.attributes["form"] == name]
    surroundings = [
        f"{mark}{word}"
        for outer in _around(node.parent)
        for mark, key in (("#", "id"), (".", "class"))
        for word in (outer.attributes.get(key) or "").split()
    ]
    return Form(
        action=urljoin(url, given.get("action", "").strip()).partition("#")[0],
        method="POST" if given.get("method", "").lower() == "post" else "GET",
        is_multipart="multipart" in given.get("enctype", "").lower(),
        attributes=given,
        controls=_read_by_php([control for n in nodes if (control := _control(n, labels))]),
        surroundings=surroundings,
    )


def _read_by_php(controls: list[Control]) -> list[Control]:
    """Of the text fields that share a name, PHP keeps the last."""
    texts = [c for c in controls if c.kind in ("text", "textarea") and "[]" not in c.name]
    last = {control.name: id(control) for control in texts}
    shadowed = set(map(id, texts)) - set(last.values())
    return [control for control in controls if id(control) not in shadowed]


def _control(node: LexborNode, labels: dict[str | None, str]) -> Control | None:
    given, around = attributes_of(node), list(_around(node))
    kind = given.get("type", "submit" if node.tag == "button" else "text").lower() or "text"
    kind = node.tag if node.tag in ("select", "textarea") else kind.replace("image", "submit")
    is_disabled = any(
        "disabled" in n.attributes for n in around if n is node or n.tag == "fieldset"
    )
    # WooCommerce's script enables it as soon as a field changes.
    is_disabled &= "woocommerce-save-button" not in given.get("class", "")
    if is_disabled or kind in ("button", "reset") or not (given.get("name") or kind == "submit"):
        return None
    control = Control(given.get("name", ""), kind, [given.get("value", "")], attributes=given)
    if kind == "select":
        _read_options(control, node.css("option"))
    elif kind == "textarea":
        control.values = [node.text()]
    elif kind == "file":
        control.values = []
    elif control.is_tickable:
        control.options = {given.get("value", "on"): ""}
        control.values = list(control.options) if "checked" in given else []
    if kind == "submit":
        control.label = plain(node.text() or given.get("value", ""))
    elif kind != "hidden":
        control.label = labels.get(given.get("id", ""), "") or _label_near(around)
        control.is_concealed = _is_concealed(control, around)
        control.is_behind_script = any(map(is_hidden, around))
    return control


def _read_options(control: Control, nodes: Sequence[LexborNode]) -> None:
    chosen = []
    for node in nodes:
        given, text = attributes_of(node), plain(node.text())
        value = given.get("value", text)
        if "disabled" not in given:
            control.options.setdefault(value, text)
        if "selected" in given:
            chosen.append(value)
    if "multiple" not in control.attributes:
        chosen = chosen[-1:] or list(control.options)[:1]
    control.values = [value for value in chosen if value in control.options]


def _label_near(around: Sequence[LexborNode]) -> str:
    for node in around:
        heading = node if node.tag == "label" else node.tag == "tr" and node.css_first("th")
        if heading:
            return plain(heading.text())[:200]
    return ""


def _is_concealed(control: Control, around: Sequence[LexborNode]) -> bool:
    if control.attributes.get("tabindex") == "-1" or _TRAP_LABEL.search(control.label):
        return True
    if re.search(r"honey|(\b|_)hp(\b|_)|gotcha", control.name, re.I):
        return True
    for node in around[:3]:
        given = attributes_of(node)
        if node.tag == "form":
            break
        if (
            "hidden" in given
            or given.get("aria-hidden") == "true"
            or _HIDING_STYLE.search(given.get("style", "").replace(" ", "").lower())
            or _HIDING_CLASS.search(given.get("class", "").replace("_", "-"))
        ):
            return True
    return False


def quoted_for_css(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):x} ", text) + '"'
