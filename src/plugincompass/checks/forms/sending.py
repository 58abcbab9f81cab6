"""The request that a browser sends for a form."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import urlencode, urljoin

from plugincompass.checks.forms.parsing import Control, Form
from plugincompass.checks.html import plain
from plugincompass.checks.site.request import File, Request

# True and false tick and untick. A list is for a name that several controls share.
Value = str | bool | Sequence[str]
_SWITCH = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)


class CannotFill(Exception):
    """The form has no such field or choice. The message says what it has."""


@dataclass(frozen=True)
class Entries:
    """What a person does to a form. The rest stays as the page gave it."""

    fields: Mapping[str, Value] = field(default_factory=dict)
    files: Mapping[str, File] = field(default_factory=dict)
    button: Control | None = None
    # The fields that a script has added.
    added: Sequence[tuple[str, str]] = ()


def submission(form: Form, entries: Entries, page_url: str, user: str) -> Request:
    button = entries.button or next(iter(form.buttons), None)
    overrides = button.attributes if button else {}
    url = urljoin(page_url, overrides["formaction"]) if "formaction" in overrides else form.action
    sent, uploads = [*pairs_of(form, entries, button), *entries.added], _uploads(form, entries)
    request = Request(url, user=user, headers={"Referer": page_url})
    # Without the right encoding a browser sends only a file's name.
    if not form.is_multipart or form.method == "GET":
        sent += [(name, file.name) for name, file in uploads]
    if overrides.get("formmethod", form.method).upper() == "GET":
        return replace(request, url=f"{url.partition('?')[0]}?{urlencode(sent)}")
    return request.with_files(sent, uploads) if form.is_multipart else request.with_form(sent)


def _uploads(form: Form, entries: Entries) -> list[tuple[str, File]]:
    names = list(dict.fromkeys(c.name for c in form.controls if c.kind == "file"))
    for name in entries.files.keys() - set(names):
        raise CannotFill(f"a file field named {name!r}; the form has {_listed(names)}")
    return [(name, entries.files.get(name, File("", b""))) for name in names]


def pairs_of(
    form: Form, entries: Entries, button: Control | None = None
) -> Iterator[tuple[str, str]]:
    changed: dict[int, list[str]] = {}
    for name, value in entries.fields.items():
        if not (controls := form.named(name)):
            raise CannotFill(f"a field named {name!r}; the form has {_listed(list(form.fields))}")
        changed |= zip(map(id, controls), _spread(value, controls), strict=True)
    for control in form.controls:
        if control.name and (control.kind != "submit" or control is button):
            for value in changed.get(id(control), control.values):
                yield control.name, value.replace("\r\n", "\n").replace("\n", "\r\n")


def _spread(value: Value, controls: Sequence[Control]) -> list[list[str]]:
    """What each of the controls that share a name then sends."""
    first = controls[0]
    if first.kind == "checkbox" and isinstance(value, str):
        is_choice = any(value in control.options for control in controls)
        value = value if is_choice else _SWITCH.get(value.lower(), value)
    if isinstance(value, bool) and first.kind == "checkbox":
        return [list(control.options) * value for control in controls]
    wanted = [str(int(value))] if isinstance(value, bool) else value
    wanted = [wanted] if isinstance(wanted, str) else list(wanted)
    if first.is_tickable or (first.kind == "select" and len(controls) == 1):
        chosen = [_option(one, controls) for one in wanted]
        return [[one for one in control.options if one in chosen] for control in controls]
    if len(wanted) > len(controls):
        raise CannotFill(f"{len(wanted)} fields named {first.name!r}; it has {len(controls)}")
    return [wanted[n : n + 1] or control.values for n, control in enumerate(controls)]


def _option(wanted: str, controls: Sequence[Control]) -> str:
    """By its value, or by the text that a person sees."""
    texts = {v: text or c.label for c in controls for v, text in c.options.items()}
    by_text = (value for value, text in texts.items() if text and text == plain(wanted))
    if (value := wanted if wanted in texts else next(by_text, None)) is None:
        name = controls[0].name
        raise CannotFill(f"the choice {wanted!r} in {name!r}; it offers {_listed(list(texts))}")
    return value


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:30])) or "none"
