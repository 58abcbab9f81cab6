"""A run's findings, with repeats merged."""

from plugincompass.models.result import Finding

_MOST_FINDINGS = 200
_LONGEST_MESSAGE = 2000
# One line can raise these with ever-changing text, and is still one fault.
_ONE_PER_PLACE = {"sql_error", "sql_missing_table", "php_warning", "php_notice"}


class Ledger:
    def __init__(self) -> None:
        self._errors: dict[tuple[object, ...], Finding] = {}
        self._warnings: dict[tuple[object, ...], Finding] = {}

    @property
    def errors(self) -> list[Finding]:
        return list(self._errors.values())

    @property
    def warnings(self) -> list[Finding]:
        kept = [found for key, found in self._warnings.items() if key not in self._errors]
        return sorted(kept, key=lambda finding: finding.source != "plugin")

    def error(self, finding: Finding) -> None:
        _merge(self._errors, finding)

    def absorb(self, other: "Ledger") -> None:
        """Add what another site saw of the same plugin. What both saw is counted once."""
        self._errors = {**self._errors, **other._errors, **self._errors}
        self._warnings = {**self._warnings, **other._warnings, **self._warnings}

    def warn(self, finding: Finding) -> None:
        _merge(self._warnings, finding)


def _merge(findings: dict[tuple[object, ...], Finding], finding: Finding) -> None:
    by_place = finding.code in _ONE_PER_PLACE and finding.line
    text = finding.message[:25] if by_place else finding.message
    if (
        finding.code in ("asset_missing", "php_parse_error", "page_failed", "page_closed")
        and finding.line
    ):
        text = ""
    # A loop is caught on whichever of its lines was running.
    if finding.code == "hang" and finding.file:
        key: tuple[object, ...] = (finding.code, finding.file)
    else:
        key = (finding.code, finding.source, finding.file, finding.line, text)
    if key in findings:
        findings[key].count += finding.count
    # The limit is for each source, so that others' noise cannot crowd out the plugin's.
    elif sum(other.source == finding.source for other in findings.values()) < _MOST_FINDINGS:
        findings[key] = finding.model_copy(update={"message": finding.message[:_LONGEST_MESSAGE]})
