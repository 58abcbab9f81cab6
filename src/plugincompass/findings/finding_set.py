"""A run's faults, with repeats merged."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import Severity
from plugincompass.findings.policy import Doubt

# For each source and severity, so that noise cannot crowd out the plugin's errors.
_MOST_FAULTS = 200
_RANK = {"error": 0, "warning": 1, "note": 2}
# One line can break any number of pages or assets, in any language, and is still one fault.
_ONE_PER_LINE = {
    types.ASSET_MISSING,
    types.DOING_IT_WRONG,
    types.PHP_PARSE_ERROR,
    types.PAGE_FAILED,
    types.PAGE_CLOSED,
    types.SQL_ERROR,
    types.SQL_MISSING_TABLE,
}


def identity(fault: Fault) -> tuple[object, ...]:
    origin = fault.origin
    # A loop is caught on whichever of its lines was running.
    if fault.type is types.HANG and origin.file:
        return (fault.type, origin.file)
    return (
        fault.type,
        origin,
        "" if fault.type in _ONE_PER_LINE and origin.line else fault.subject,
    )


class FindingSet:
    def __init__(self) -> None:
        self._faults: dict[tuple[object, ...], Fault] = {}
        self._counts: Counter[tuple[str, str]] = Counter()

    def __iter__(self) -> Iterator[Fault]:
        return iter(self._faults.values())

    def at(self, level: Severity) -> list[Fault]:
        return [fault for fault in self if fault.level == level]

    def add(self, fault: Fault) -> None:
        known = self._faults.get(identity(fault))
        if known and known.level == fault.level:
            known.count += fault.count
        else:
            self._keep_if_graver(fault)

    def absorb(self, other: Iterable[Fault]) -> None:
        """Add what another site saw of the same plugin. What both saw is counted once."""
        for fault in other:
            self._keep_if_graver(fault)

    def drop_foretold(self) -> None:
        """What the source showed and a request also met is told once, as the request met it."""
        # The way to a line that only a script's form leads to is in doubt, whatever the line holds.
        shown = (f for f in self if f.level == "error" or f.doubt is Doubt.SCRIPT_OWNS_IT)
        met = {fault.origin for fault in shown if fault.php}
        self._faults = {k: f for k, f in self._faults.items() if met.isdisjoint(f.foretells)}

    def drop_repeats(self) -> None:
        """What another tool found and we found too is told once, in our words."""
        ours = {(fault.type.code, fault.origin) for fault in self if fault.level != "note"}
        self._faults = {
            key: fault
            for key, fault in self._faults.items()
            if ours.isdisjoint((code, fault.origin) for code in fault.repeats)
        }

    def _keep_if_graver(self, fault: Fault) -> None:
        known, group = self._faults.get(identity(fault)), (fault.origin.source, fault.level)
        if known and known.level == fault.level and not known.reproduce:
            known.reproduce = fault.reproduce
        is_graver = not known or _RANK[fault.level] < _RANK[known.level]
        if is_graver and self._counts[group] < _MOST_FAULTS:
            self._counts[group] += 1
            self._faults[identity(fault)] = replace(fault)
