"""Where a session's findings and observations go."""

from dataclasses import dataclass, field

from plugincompass.checks.site.behaviour import Behaviour
from plugincompass.checks.site.request import Request
from plugincompass.findings.finding_set import FindingSet
from plugincompass.findings.records import End, Mail, OptionAdded, Records
from plugincompass.models.result import StepResult


@dataclass
class Log:
    """That of one check, or of the scenarios."""

    check: str | None = None
    # On the monotonic clock: no step of the check starts after this.
    deadline: float = float("inf")
    findings: FindingSet = field(default_factory=FindingSet)
    steps: list[StepResult] = field(default_factory=list)
    # Of each step that was judged, for the proof of a fix.
    behaviours: list[Behaviour] = field(default_factory=list)
    exercised: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    # False once time or trouble has cost it a step. It then proves no fault gone.
    is_complete: bool = True


@dataclass
class Observations:
    """What the steps on one or several sites have seen, for later checks to build on."""

    hangs: int = 0
    has_crashed: bool = False
    loaded_assets: set[str] = field(default_factory=set)
    checked_asset_urls: set[str] = field(default_factory=set)
    mail: list[str] = field(default_factory=list)
    added_options: set[str] = field(default_factory=set)
    # The pages that show something of the plugin's, by the check that found them.
    own_pages: dict[str, list[Request]] = field(default_factory=dict)
    # How long PHP's requests took, and how much of that they had a processor.
    seconds: float = 0
    cpu_seconds: float = 0

    @property
    def slowdown(self) -> float:
        return max(1, self.seconds / self.cpu_seconds) if self.cpu_seconds else 1

    def take_in(self, records: Records) -> None:
        self.added_options |= {option.name for option in records.of(OptionAdded)}
        self.mail += [mail.text for mail in records.of(Mail)]
        for end in records.of(End):
            self.seconds += end.seconds
            self.cpu_seconds += end.cpu_seconds
            self.loaded_assets |= {asset.file for asset in end.assets if asset.printed}
