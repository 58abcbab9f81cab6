"""A finding's `reproduce`, as YAML that can be pasted into a spec file."""

import yaml

from plugincompass.models.result import Finding
from plugincompass.reports.printable import printable

TITLE = "To reproduce, with the audit off"
MOST_BYTES = 6000
_LONGEST_LINE = 290
_TOO_LONG = "# Too long to show here. It is this finding's `reproduce` in the JSON result."


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    # Within double quotes, what `printable` spells out is read back as the same character.
    needs_escapes = "\n" in text or printable(text) != text
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, '"' if needs_escapes else None)


_Dumper.add_representer(str, _text)


def as_yaml(value: object) -> str:
    written = yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    return printable(written)


def reproduction(finding: Finding, most_bytes: int = MOST_BYTES) -> str:
    """All of it or none: a list that was cut short would pass on the broken plugin."""
    if not finding.reproduce:
        return ""
    text = as_yaml({**finding.reproduce_with, "test_scenarios": finding.reproduce}).rstrip("\n")
    fits = len(text.encode()) <= most_bytes and max(map(len, text.split("\n"))) <= _LONGEST_LINE
    return text if fits else _TOO_LONG
