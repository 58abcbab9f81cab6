"""A finding's `reproduce`, as YAML that can be pasted into a spec file."""

from plugincompass.models.result import Finding
from plugincompass.models.spec_text import as_yaml

TITLE = "To reproduce, with the audit off"
MOST_BYTES = 6000
_LONGEST_LINE = 290
_LONGEST_COMMAND = 285
_ELSEWHERE = "see this finding's `reproduce_command` in the JSON result."
_TOO_LONG = "# Too long to show here. It is this finding's `reproduce` in the JSON result."


def reproduction(finding: Finding, most_bytes: int = MOST_BYTES) -> str:
    """All of it or none: a list that was cut short would pass on the broken plugin."""
    if not finding.reproduce:
        return ""
    text = as_yaml({**finding.reproduce_with, "test_scenarios": finding.reproduce}).rstrip("\n")
    fits = len(text.encode()) <= most_bytes and max(map(len, text.split("\n"))) <= _LONGEST_LINE
    # A comment, so that the whole of it can still be pasted.
    command = finding.reproduce_command or ""
    is_fit = len(command) < _LONGEST_COMMAND and command.isprintable()
    run_it = f"# Run it: {command if is_fit else _ELSEWHERE}\n" * bool(command)
    return run_it + (text if fits else _TOO_LONG)
