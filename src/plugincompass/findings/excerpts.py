"""The source lines around a finding."""

from plugincompass.models.result import Excerpt, Finding
from plugincompass.plugins.bundle import Bundle

_LINES_AROUND = 3
_LONGEST_LINE = 200


def excerpt_of(finding: Finding, plugin: Bundle) -> Excerpt | None:
    if not (finding.line and finding.file and finding.file in plugin.files):
        return None
    first = max(1, finding.line - _LINES_AROUND)
    lines = plugin.files[finding.file].split(b"\n")[first - 1 : finding.line + _LINES_AROUND]
    shown = [line[:_LONGEST_LINE].decode(errors="replace").rstrip() for line in lines]
    return Excerpt(first_line=first, lines=shown)
