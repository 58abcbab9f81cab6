"""What a run reports."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field, PrivateAttr, computed_field

from plugincompass.models.next_steps import next_steps_of

Status = Literal["passed", "failed", "invalid", "error"]
Source = Literal["plugin", "dependency", "core", "host", "request"]
StepStatus = Literal["passed", "failed", "skipped"]
Mode = Literal["cli", "visual", "both"]
SandboxName = Literal["bubblewrap", "landlock", "sandbox-exec", "none"]
Category = Literal[
    "crash", "behaviour", "security", "compatibility", "accessibility", "performance", "setup"
]

# The code of the error that a stopped run ends with.
STOPPED = "interrupted"
MOST_CHANGES = 50

ChangeKind = Literal["status", "json", "text", "write", "mail", "call", "picture", "removed"]


class Excerpt(BaseModel):
    first_line: int
    lines: list[str]


class Finding(BaseModel):
    """One fault, however often it showed."""

    code: str = Field(description="Stable name of the kind of fault.")
    message: str
    source: Source = Field(description="Whose fault it is.")
    category: Category | None = Field(None, description="Absent from results of earlier releases.")
    file: str | None = Field(None, description="Relative to the plugin.")
    line: int | None = None
    step: str | None = Field(None, description="The step in which it first showed.")
    hint: str | None = Field(None, description="What to change.")
    count: int = 1
    excerpt: Excerpt | None = Field(None, description="The source around the line.")
    reproduce: list[dict[str, Any]] = Field(
        default_factory=list, description="test_scenarios that fail until this fault is repaired."
    )
    reproduce_with: dict[str, Any] = Field(
        default_factory=dict, description="The other request keys that `reproduce` needs."
    )
    reproduce_command: str | None = Field(None, description="The command line that runs both.")

    @property
    def identity(self) -> tuple[object, ...]:
        """Versions of PHP word one error differently, so one with a line goes by its place."""
        return (self.code, self.source, self.file, self.line or self.message)


class StepResult(BaseModel):
    """One built-in step, set-up line or scenario."""

    name: str
    status: StepStatus
    type: str = Field(description="The scenario type, or activation, page or setup.")
    command: str = Field("", description="The request or command line.")
    output: str = Field("", description="What came back, cut to its head and tail.")
    status_code: int | None = None
    exit_code: int | None = None
    assertions: dict[str, Any] = Field(default_factory=dict, description="What was asserted.")
    failures: list[str] = Field(default_factory=list, description="Expected, and what came.")
    duration: int = Field(0, description="Milliseconds.")


class StepTally(BaseModel):
    results: list[StepResult] = Field(default_factory=list)

    def _count(self, status: StepStatus) -> int:
        return sum(step.status == status for step in self.results)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> int:
        return self._count("passed")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def failed(self) -> int:
        return self._count("failed")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def skipped(self) -> int:
        return self._count("skipped")


class Screenshot(BaseModel):
    name: str
    path: str
    url: str
    test: str = Field("", description="The test that took it.")
    failure: bool = Field(False, description="Whether it shows the page as a test failed.")


class VisualTally(StepTally):
    screenshots: list[Screenshot] = Field(default_factory=list)
    traces: list[str] = Field(default_factory=list, description="Paths of Playwright traces.")


class StepResults(BaseModel):
    mode: Mode = "cli"
    cli_tests: StepTally = Field(default_factory=StepTally)
    visual_tests: VisualTally = Field(default_factory=VisualTally)

    def add(self, steps: Iterable[StepResult]) -> None:
        for step in steps:
            tally = self.visual_tests if step.type in ("visual", "block") else self.cli_tests
            tally.results.append(step)


class InstalledPlugin(BaseModel):
    slug: str
    version: str
    status: Literal["active", "inactive"]


class Fix(BaseModel):
    code: str = Field(description="The code of the finding that it repairs.")
    diff: str
    applied: bool = Field(description="Whether it was written to the plugin's files.")
    proven: bool = Field(False, description="Whether a re-test showed that it works.")
    note: str | None = Field(None, description="Why it was not, or where the originals are.")
    finding: Finding | None = Field(None, description="The fault, as it was before the fix.")


class Environment(BaseModel):
    host: Literal["embedded", "ssh"]
    isolation: Literal["single", "multisite"]
    sandbox: SandboxName
    wordpress: str
    php: str
    database: str
    stand_ins: list[str] = Field(
        [], description="What took the place of a part that this machine could not have."
    )


class Audit(BaseModel):
    """What the checks that need no scenarios covered. These are not findings."""

    complete: bool = Field(
        True, description="False if anything that the plugin offers or declares went untried."
    )
    untried: int = Field(0, description="How many such steps there are. `skipped` names them.")
    exercised: list[str] = Field(default_factory=list)
    skipped: list[str] = Field(default_factory=list)
    disabled: list[str] = Field(default_factory=list, description="Checks that were turned off.")
    only: list[str] = Field(
        default_factory=list, description="With the audit off, the checks that were enabled."
    )
    not_run: list[str] = Field(
        default_factory=list, description="Checks that could not run, and why."
    )
    notes: list[str] = Field(default_factory=list, description="Worth knowing; nothing to repair.")
    leftovers: list[str] = Field(default_factory=list)
    overhead: dict[str, int] = Field(default_factory=dict, description="Added to the front page.")
    plugin_types: list[str] = Field(default_factory=list, description="By what it registers.")


class MeasuredBlock(NamedTuple):
    file: str
    line: int
    first_statement_line: int
    last_line: int
    name: str
    is_function: bool
    # The position in the same list of the block around it.
    parent: int | None
    # The hook, shortcode, route or page that a function is registered for.
    serves: str
    # Whether users call it themselves.
    is_handler: bool
    has_run: bool
    # Last and optional, since the fleet's store holds these fields by position.
    file_checksum: int | None = None


class UnreachedCode(BaseModel):
    """A block that never ran, and is inside no other such block."""

    file: str = Field(description="Relative to the plugin.")
    line: int
    name: str = Field(description="The function and what it serves, or the branch's heading.")


class Coverage(BaseModel):
    """How much of the plugin's own PHP ran, in blocks: the bodies of functions and branches."""

    reached: int = Field(description="The blocks that ran.")
    total: int = Field(description="All blocks, without those of bundled libraries and tests.")
    unreached: list[UnreachedCode] = Field(
        default_factory=list, description="Up to 50, the most telling first."
    )
    # Every block, for a matrix's sum and for LCOV. It is too long to serialise.
    _blocks: list[MeasuredBlock] = PrivateAttr(default_factory=list)


class Change(BaseModel):
    """One thing that the plugin does otherwise than the version in `compare_with`."""

    step: str = Field(description="The first step in which it showed.")
    kind: ChangeKind
    before: str = Field(description="Empty if it is new. For a picture, the path of a PNG file.")
    after: str = Field(description="Empty if it is gone.")
    difference: str | None = Field(None, description="For a picture, one that marks what differs.")

    def move_pictures(self, new_path: Callable[[str], str]) -> None:
        if self.difference:
            paths = (self.before, self.after, self.difference)
            self.before, self.after, self.difference = map(new_path, paths)


class Survivor(BaseModel):
    """A planted bug that no scenario noticed."""

    file: str = Field(description="Relative to the plugin.")
    line: int
    change: str = Field(description="What was done to the code.")


class Grade(BaseModel):
    """How many small bugs the scenarios caught, of those planted in the code that they run."""

    caught: int
    total: int
    survivors: list[Survivor] = Field(default_factory=list)
    untried: int = Field(0, description="Further bugs that the budget left unplanted.")


class RunResult(BaseModel):
    """The verdict on a plugin, with its evidence."""

    status: Status = Field(
        description="passed; failed (the plugin); invalid (the request); error (no verdict)."
    )
    session_id: str
    plugin_slug: str | None = None
    spec_file: str | None = Field(None, description="The spec file that was read, if any.")
    subsite_url: str | None = None
    test_results: StepResults = Field(default_factory=StepResults)
    installed_plugins: list[InstalledPlugin] = Field(default_factory=list)
    written_files: list[str] = Field(
        default_factory=list,
        description="Up to 200 files that activation, set-up and the scenarios left new or changed "
        "outside the plugin's folder and uploads, relative to ABSPATH.",
    )
    errors: list[Finding] = Field(default_factory=list)
    warnings: list[Finding] = Field(default_factory=list)
    ignored: list[Finding] = Field(default_factory=list, description="What `ignore` matched.")
    fixes: list[Fix] = Field(default_factory=list)
    environment: Environment | None = None
    audit: Audit | None = None
    coverage: Coverage | None = Field(None, description="What ran, if that was measured.")
    compared_with: str | None = Field(None, description="The version that `changes` are from.")
    changes: list[Change] = Field(default_factory=list, description="Up to 50.")
    suggested_scenarios: list[dict[str, Any]] = Field(
        default_factory=list, description="They record what the plugin does, right or wrong."
    )
    grade: Grade | None = None
    runs: list["RunResult"] = Field(default_factory=list, description="A version matrix's runs.")
    timings: dict[str, int] = Field(default_factory=dict, description="Milliseconds per phase.")
    duration: int = Field(0, description="Milliseconds.")
    site_id: str | None = Field(None, description="Names the site while it is kept.")
    worker: str | None = Field(None, description="In a fleet, the worker whose host has the site.")
    cleanup_scheduled: datetime | None = Field(None, description="When the kept site expires.")
    artifacts_path: str | None = Field(None, description="The folder with this result and its log.")
    login_url: str | None = Field(
        None, description="One-use link into the kept site as administrator. Keep it private."
    )
    # The verdict on the files as they were before fixes were written.
    _unrepaired: "RunResult | None" = PrivateAttr(None)
    # By file name: texts for the run's folder.
    _artifacts: dict[str, str] = PrivateAttr(default_factory=dict)
    # Into a site that needs no process of ours. It is never serialised.
    _direct_login: str | None = PrivateAttr(None)
    # The request's `return_images`, which its spec file may have given.
    _shows_images: bool = PrivateAttr(True)
    # Whether something kept the plugin from being tested, which `ignore` cannot accept.
    _met_obstacle: bool = PrivateAttr(False)
    # No mode was given, so the browser was used for the plugin's scripts and nothing else.
    _has_only_tried_scripts: bool = PrivateAttr(False)
    # Whether every check that could run did all of its steps.
    _is_thorough: bool = PrivateAttr(False)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return self.status == "passed"

    @computed_field(description="What the caller should do now.")  # type: ignore[prop-decorator]
    @property
    def next_steps(self) -> list[str]:
        return next_steps_of(self)

    @property
    def has_verdict(self) -> bool:
        return self.status in ("passed", "failed")

    @property
    def is_stopped(self) -> bool:
        return self.status == "error" and any(error.code == STOPPED for error in self.errors)

    @property
    def steps(self) -> list[StepResult]:
        return [*self.test_results.cli_tests.results, *self.test_results.visual_tests.results]

    @property
    def each_run(self) -> list["RunResult"]:
        """A matrix's runs, or this one alone."""
        return self.runs or [self]
