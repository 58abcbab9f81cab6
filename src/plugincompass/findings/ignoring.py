"""The request's `ignore` list."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from plugincompass.models.request import IgnoredFinding
from plugincompass.models.result import Finding


def is_ignored(finding: Finding, entries: Sequence[IgnoredFinding]) -> bool:
    # Another tool's code follows ours, after a dot.
    codes = (finding.code, finding.code.partition(".")[0])
    return any(entry.code in codes and _is_in(finding.file, entry.file) for entry in entries)


def _is_in(file: str | None, wanted: str | None) -> bool:
    if wanted is None:
        return True
    pattern = wanted.replace("\\", "/").removeprefix("./").replace("[", "[[]")
    return file is not None and fnmatchcase(file, pattern)
