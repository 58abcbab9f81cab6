"""What a kind of finding is. Creating one declares it, for `ignore` and for the docs."""

from dataclasses import dataclass
from importlib import import_module
from typing import Literal

from plugincompass.models.result import Category, Source

# A note is a line in the result's `audit`: worth knowing, and nothing to repair.
Severity = Literal["error", "warning", "note"]

DECLARED: dict[str, "FindingType"] = {}


@dataclass(frozen=True)
class FindingType:
    code: str
    category: Category
    severity: Severity
    meaning: str
    # The hint of each finding that has no more specific one.
    remedy: str
    # Whose fault it usually is.
    source: Source = "plugin"
    # Code that has this fault, for `explain`. Without it, the one in examples.yml is shown.
    example: str = ""

    def __post_init__(self) -> None:
        if DECLARED.setdefault(self.code, self) != self:
            raise ValueError(f"The finding code {self.code} is declared twice.")


def declared_types() -> dict[str, FindingType]:
    """Those of this package, and of whichever checks are loaded."""
    for module in ("types", "block_errors", "request_problems", "unbuilt", "host_problems"):
        import_module(f"{__package__}.{module}")
    return DECLARED
