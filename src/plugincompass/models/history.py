"""What the history keeps of a run, and what a run adds to the operator's counters."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel

from plugincompass.models.result import Mode, RunResult, Status

FrontEnd = Literal["python", "cli", "mcp", "api", "builder", "worker"]

BUCKETS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, float("inf"))


class RunEntry(BaseModel):
    session_id: str
    started: datetime
    front_end: FrontEnd
    status: Status | Literal["running"] = "running"
    # Its status is then error.
    is_stopped: bool = False
    plugin: str = ""
    # From the plugin's header.
    name: str = ""
    mode: Mode = "cli"
    summary: str = ""
    duration: int = 0
    queue_wait: int = 0
    plugin_types: list[str] = []
    fixes_tried: int = 0
    fixes_proven: int = 0

    @property
    def has_verdict(self) -> bool:
        return self.status in ("passed", "failed")

    @property
    def label(self) -> str:
        return "stopped" if self.is_stopped else self.status

    def ended_with(self, result: RunResult) -> "RunEntry":
        runs = result.each_run
        types = {name for run in runs if run.audit for name in run.audit.plugin_types}
        ending = {
            "status": result.status,
            "is_stopped": result.is_stopped,
            "plugin": result.plugin_slug or self.plugin,
            "mode": result.test_results.mode,
            "summary": result.errors[0].message[:200] if result.errors else "",
            "duration": result.duration,
            "queue_wait": max(
                run.timings.get("queue", 0) + run.timings.get("fleet", 0) for run in runs
            ),
            "plugin_types": sorted(types) or ["unknown"],
            "fixes_tried": len(result.fixes),
            "fixes_proven": sum(fix.proven for fix in result.fixes),
        }
        return self.model_copy(update=ending)


class Total(NamedTuple):
    name: str
    labels: tuple[str, ...]
    amount: float


def totals_of(entry: RunEntry) -> Iterator[Total]:
    yield Total("runs", (entry.mode, entry.status), 1)
    yield Total("fixes", ("proven",), entry.fixes_proven)
    yield Total("fixes", ("rejected",), entry.fixes_tried - entry.fixes_proven)
    if entry.status != "invalid":
        yield from _observed("queue_wait", entry.mode, entry.queue_wait / 1000)
    if entry.has_verdict:
        yield from _observed("run_duration", entry.mode, entry.duration / 1000)
        for plugin_type in entry.plugin_types:
            yield Total("verdicts", (plugin_type, entry.status), 1)


def _observed(name: str, mode: str, seconds: float) -> Iterator[Total]:
    yield Total(name, (mode, "sum"), seconds)
    for bound in BUCKETS:
        yield Total(name, (mode, str(bound)), seconds <= bound)
