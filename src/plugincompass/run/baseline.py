"""The entries of `ignore` that accept a run's findings."""

from typing import Any

from plugincompass.findings import types
from plugincompass.models.request import RunRequest
from plugincompass.models.result import Finding, RunResult
from plugincompass.run.unused_ignores import circumstances


def can_be_accepted(finding: Finding) -> bool:
    """An entry for a failed scenario or test would also accept the failure of every other one."""
    failures = (types.SCENARIO_FAILED.code, "phpunit_failed")
    return finding.source == "plugin" and finding.code not in failures


def baseline_entries(request: RunRequest, result: RunResult, reason: str) -> list[dict[str, Any]]:
    """One for each code in each file. What `ignore` already matches is not among the findings."""
    entries: dict[tuple[str, str], dict[str, Any]] = {}
    for run in result.runs or [result]:
        for finding in filter(can_be_accepted, run.errors + run.warnings):
            entry = {
                "code": finding.code,
                # In a pattern, a backslash would be read as a slash.
                "file": finding.file and finding.file.replace("\\", "?"),
                "reason": reason,
                "found_with": _found_with(finding, request, run),
            }
            key = (finding.file or "", finding.code)
            entries.setdefault(key, {name: value for name, value in entry.items() if value})
    return [entries[key] for key in sorted(entries)]


def _found_with(finding: Finding, request: RunRequest, run: RunResult) -> list[str]:
    """A version counts if it was asked for, or if it decides what is deprecated."""
    asked = {"php": request.php_version, "wordpress": request.wordpress_version}
    is_deprecation = finding.code == types.PHP_DEPRECATED.code
    return sorted(
        had
        for had in circumstances(request, run)
        if is_deprecation or asked.get(had.partition(" ")[0], True)
    )
