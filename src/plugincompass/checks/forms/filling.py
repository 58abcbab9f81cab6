"""What a careful person would enter in a form."""

import random
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from rstr.xeger import Xeger

from plugincompass.checks.forms.parsing import Control, Form
from plugincompass.checks.forms.sample_files import file_for, is_picture
from plugincompass.checks.forms.sample_values import (
    IMPOSSIBLE_DATE,
    TOKEN,
    kind_of,
    sample_of,
    token_for,
)
from plugincompass.checks.forms.sending import Entries, Value
from plugincompass.checks.site.request import File

_FREE_TEXT = ("text", "textarea", "search")
# Ticking these loses data, or asks for a reset in place of a save.
_DRASTIC = re.compile(r"reset|restore|delete|purge|erase|wipe|clear|uninstall", re.I)
# With one of these a record is not shown, and its feature cannot be reached.
_SWITCHES_OFF = re.compile(
    r"draft|pending|private|inactive|closed|archive|cancel|pause|expire|trash"
)
_REPEATED = re.compile(r"[_-]?(confirm(ation)?|repeat|again|verify|retype)[_-]?|(?<=[a-z])[12]$")
_PROSE = re.compile(r"[A-Z][a-z]+[\w ,.!?':-]*")
_KEY_START = re.compile(r"([A-Za-z][\w-]{1,14}?)(\.\.\.|\u2026|[xX*]{4})")
_DAY_AND_MONTH = re.compile(r"([dm])\1([./-])([dm])\3\2\w{4}", re.I)
_MOST_OF_A_GROUP = 3


@dataclass(frozen=True)
class Style:
    # Which of a list's choices to take: 0 is the next one after the one that is chosen.
    choice: int = 0
    ticks: bool = True
    # Only what a browser insists on.
    is_minimal: bool = False
    # Hidden panels of wp-admin open with a click, and it has no robots to trap.
    fills_concealed: bool = False
    # Another one gives other words, to tell a second save from the first.
    salt: str = ""
    # The least number that a field takes, and a date that does not exist where it takes any text.
    is_at_edge: bool = False


def fill_in(form: Form, style: Style, only: Collection[str] | None = None) -> Entries:
    fields: dict[str, Value] = {}
    files = {}
    has_required = any("required" in control.attributes for control in form.controls)
    uploads = (_file(control) for control in form.controls if control.kind == "file")
    is_import = only is None and not style.choice and not all(is_picture(u.name) for u in uploads)
    for name, controls in form.fields.items():
        first, is_required = controls[0], any("required" in c.attributes for c in controls)
        is_left_alone = first.is_concealed and not style.fills_concealed
        # Where nothing is marked as required, a person still writes something.
        is_left_out = style.is_minimal and (has_required or first.options or first.kind == "file")
        is_others = only is not None and name not in only
        needs_filling = is_required and not (is_others and any(form.shown(name)))
        if not needs_filling and (is_left_alone or is_left_out or is_others):
            continue
        # Without its script, the form would hold values that no person could send together.
        if any(c.sets_others for c in controls) and (form.shown(name) or not is_required):
            continue
        if first.kind == "file":
            files[name] = _file(first)
        # Another choice may name another source or format than that of the file.
        elif is_import and first.kind in ("select", "radio") and any(form.shown(name)):
            continue
        elif (value := _value(controls, form.shown(name), style)) is not None:
            fields[name] = value
    return Entries(fields, files)


def _file(control: Control) -> File:
    return file_for(control.attributes.get("accept", ""), f"{control.name} {control.label}")


def entry_for(control: Control) -> str | bool | None:
    """For a field in a browser. True ticks it."""
    if control.is_tickable:
        return "required" in control.attributes or not (
            _DRASTIC.search(control.name) or _SWITCHES_OFF.search(control.name)
        )
    return _text(control, "")


def typed_words(form: Form, entries: Entries) -> list[str]:
    """The fields that take any text, and got words of ours."""
    controls = {name: form.fields[name][0] for name in entries.fields if name in form.fields}
    return [
        name
        for name, control in controls.items()
        if control.kind in _FREE_TEXT
        and "pattern" not in control.attributes
        and _kind(control) in (None, "words", "slug", "code")
    ]


def _value(controls: Sequence[Control], shown: list[str], style: Style) -> Value | None:
    first = controls[0]
    options = [value for control in controls for value in control.options]
    if first.kind == "checkbox":
        if _DRASTIC.search(first.name) and "required" not in first.attributes:
            return None
        ticks = style.ticks or "required" in first.attributes
        if len(options) == 1 or not ticks:
            return ticks
        return [*shown, *[value for value in options if value not in shown][:_MOST_OF_A_GROUP]]
    if first.kind in ("select", "radio"):
        # A list's first entry often only says "Choose".
        others = [value for value in options if value not in (*shown, "", "-1")]
        others = [value for value in others if style.choice or not _SWITCHES_OFF.match(value)]
        is_one_list = first.kind == "radio" or len(controls) == 1
        return others[style.choice % len(others)] if others and is_one_list else None
    return (style.is_at_edge and _edge(first)) or _text(first, style.salt)


def _edge(control: Control) -> str | None:
    if control.kind in ("number", "range"):
        return control.attributes.get("min") or "0"
    is_date = control.kind == "text" and _kind(control) == "date"
    fits = _matching(control.attributes.get("pattern") or ".*", IMPOSSIBLE_DATE, control)
    return IMPOSSIBLE_DATE if is_date and next(fits, None) == IMPOSSIBLE_DATE else None


def _kind(control: Control) -> str | None:
    given, value = control.attributes, control.values[0].strip()
    if control.kind not in _FREE_TEXT:
        return "number" if control.kind == "range" else control.kind
    example = value or given.get("placeholder", "")
    for kind, shape in (
        ("number", r"-?\d+(\.\d+)?"),
        ("color", r"#[0-9a-fA-F]{3,6}"),
        ("email", r"\S+@\S+\.\w+"),
        ("url", r"https?://\S*"),
        ("date", r"\d{4}-\d\d-\d\d|(?i:yyyy-mm-dd)"),
    ):
        if re.fullmatch(shape, example):
            return kind
    if given.get("inputmode") in ("numeric", "decimal"):
        return "number"
    if re.search(r"colou?r-?(picker|field)", given.get("class", "")):
        return "color"
    named = kind_of(re.split(r"\[(?=[^\]])", control.name)[-1], control.label[:40])
    return "words" if control.kind == "textarea" and named in ("number", "date", "time") else named


def _text(control: Control, salt: str) -> str | None:
    given, kind, value = control.attributes, _kind(control), control.values[0].strip()
    if kind == "number":
        return _number(control)
    # A default that is no prose has a format, which only the plugin knows.
    is_free = kind in ("color", "email", "url") or TOKEN.search(value)
    if value and not (is_free or _PROSE.fullmatch(value)):
        return None
    name = f"{salt} {_twin(control.name)}".lstrip()
    sample = sample_of("words" if value and _PROSE.fullmatch(value) else kind, name)
    if kind in ("date", "time", "datetime-local", "month"):
        sample = min(max(sample, given.get("min") or sample), given.get("max") or "9")
    if order := _DAY_AND_MONTH.fullmatch(given.get("placeholder", "")):
        parts = dict(zip("ymd", sample_of("date", name).split("-"), strict=True))
        sample = order[2].join(parts[letter] for letter in (order[1] + order[3]).lower() + "y")
    # A service's key is checked for the start that the field shows, and for some length.
    if kind in ("slug", "password") and (start := _KEY_START.match(given.get("placeholder", ""))):
        sample = f"{start[1]}{token_for(name) * 8}"
    if given.get("minlength", "").isdigit():
        sample = sample.ljust(min(int(given["minlength"]), 2000), "a")
    if given.get("maxlength", "").isdigit():
        sample = sample[-int(given["maxlength"]) :]
    if pattern := given.get("pattern"):
        return next(_matching(pattern, sample, control), None)
    return sample


def _twin(name: str) -> str:
    """A field that repeats another gets the same value."""
    return _REPEATED.sub("", name) if re.search("mail|pass", name) else name


def _number(control: Control) -> str:
    def number(text: str | None, default: float) -> float:
        return float(text) if text and re.fullmatch(r"-?\d{1,15}(\.\d+)?", text) else default

    given = control.attributes
    step, least = number(given.get("step"), 1) or 1, number(given.get("min"), 0)
    value = number(control.values[0].strip(), least + 2 * step) + step
    if value > (most := number(given.get("max"), value)):
        value = max(least, min(most, value - 2 * step))
    return f"{max(value, least):.6f}".rstrip("0").rstrip(".")


def _matching(pattern: str, sample: str, control: Control) -> Iterator[str]:
    tries = [sample, token_for(control.name), control.attributes.get("placeholder", "")]
    # A browser's patterns have syntax that Python's lack.
    with suppress(re.error, LookupError, ValueError):
        yield from (text for text in tries if text and re.fullmatch(pattern, text))
        made = (Xeger(random.Random(seed)).xeger(pattern) for seed in range(20))
        valid = [text for text in made if text.isprintable() and re.fullmatch(pattern, text)]
        yield from sorted(filter(str.strip, valid), key=len)
