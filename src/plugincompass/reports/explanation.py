"""A kind of finding, explained for a person."""

from functools import cache
from importlib.resources import files
from textwrap import dedent, fill, indent

import yaml

from plugincompass.findings.finding_type import FindingType

_WEIGHTS = {
    "error": "It is an error, so the run does not pass.",
    "warning": "It is a warning, which fails a run only under --strict.",
    "note": "It is a note, which never fails a run.",
}


@cache
def stored_examples() -> dict[str, str]:
    text = files("plugincompass.findings").joinpath("examples.yml").read_text(encoding="utf-8")
    return dict(yaml.safe_load(text))


def example_of(kind: FindingType) -> str:
    return dedent(kind.example or stored_examples().get(kind.code, "")).strip("\n")


def render_explanation(kind: FindingType) -> str:
    weight = _WEIGHTS[kind.severity]
    if kind.source != "plugin":
        is_warning = kind.severity == "warning"
        weight = "It is a warning that never fails a run." if is_warning else weight
        weight += " It is not the plugin's fault."
    sections = {
        "Meaning": _wrapped(kind.meaning),
        "Example": example_of(kind),
        "Remedy": _wrapped(kind.remedy),
    }
    parts = [f"{title}\n{indent(text, '  ')}" for title, text in sections.items() if text]
    return "\n\n".join([f"{kind.code} ({kind.category})\n{weight}", *parts])


def _wrapped(text: str) -> str:
    return fill(text, 78, break_long_words=False, break_on_hyphens=False)
