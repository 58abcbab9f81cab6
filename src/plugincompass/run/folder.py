"""A run's folder: its log while it works, then its result."""

import json
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from plugincompass.findings.secrets import Secrets
from plugincompass.models.events import Emit, Event, PhaseStarted, Queued, StepFinished, describe
from plugincompass.models.result import Finding, RunResult, StepResult
from plugincompass.models.settings import Settings
from plugincompass.models.spec_text import as_yaml
from plugincompass.run.reproductions import Subject, add_reproductions
from plugincompass.source.markers import without_markers
from plugincompass.storage.history import LOG_FILE, RESULT_FILE
from plugincompass.storage.locks import try_lock, write_atomically
from plugincompass.storage.progress import PROGRESS_FILE, Progress, add_progress, read_progress

RESULT_FORMAT = 1
MAIL_FILE = "mail.txt"
PHP_LOG_FILE = "php.log"
SUGGESTED_FILE = "suggested.yml"


class RunFolder:
    """Passes events on to the caller, and times the phases that they announce."""

    def __init__(self, runs: Path, session_id: str, listener: Emit) -> None:
        self.session_id = session_id
        self.path = runs / session_id
        runs.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.mkdir()
        self.result: RunResult | None = None
        self.secrets = Secrets()
        self.plugin: str | None = None
        self.subject = Subject()
        self._is_fixing = False
        self._log = (self.path / LOG_FILE).open("ab", buffering=0)
        try_lock(self._log)
        self._listener = listener
        self._started = self._phase_started = time.monotonic()
        self._phase = "prepare"
        self._milliseconds: Counter[str] = Counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._log.close()

    def plan(self, steps: list[StepResult]) -> None:
        add_progress(self.path, Progress(planned=steps))

    def emit(self, event: Event) -> None:
        lines = [describe(event)]
        if isinstance(event, PhaseStarted):
            self._enter(event.phase)
            self._is_fixing |= event.phase == "fix"
        elif isinstance(event, StepFinished):
            lines += [event.step.command, *event.step.failures]
        self.log("\n    ".join(filter(None, lines)))
        self._note_progress(event)
        self._listener(event)

    def announce(self, error: Finding) -> None:
        """A fix is tried on a copy, whose errors say nothing of the plugin as it is."""
        if self._is_fixing:
            return
        error = error.model_copy(
            update={"message": self._clean(error.message), "reproduce": [], "reproduce_with": {}}
        )
        error.hint, error.step = (text and self._clean(text) for text in (error.hint, error.step))
        place = ":".join(str(part) for part in (error.file, error.line) if part)
        message = f"Error{place and f' at {place}'}: {error.message[:300]}"
        self.emit(PhaseStarted(phase=self._phase, message=message, error=error))

    def _clean(self, text: str) -> str:
        return self.secrets.remove_from(without_markers(text))

    def _note_progress(self, event: Event) -> None:
        clean = self._clean
        if self.result:
            return
        if not isinstance(event, StepFinished):
            awaits_worker = isinstance(event, PhaseStarted) and event.phase == "fleet"
            is_queued = awaits_worker or isinstance(event, Queued)
            add_progress(self.path, Progress(activity=clean(describe(event)), is_queued=is_queued))
        # A fix is tried on a copy, whose steps say nothing of the plugin as it is.
        elif not self._is_fixing:
            step = event.step.model_copy()
            step.command, step.output = clean(step.command), clean(step.output)
            step.failures = list(map(clean, step.failures))
            add_progress(self.path, Progress(steps=[step]))

    def log(self, text: str) -> None:
        if not self._log.closed:
            text = self.secrets.remove_from(text)
            # A full disk is reported by whatever needs it more than the log does.
            with suppress(OSError):
                self._log.write(
                    f"{datetime.now(UTC):%H:%M:%S.%f} {text}\n".encode(errors="replace")
                )

    def _enter(self, phase: str) -> None:
        now = time.monotonic()
        self._milliseconds[self._phase] += round((now - self._phase_started) * 1000)
        self._phase, self._phase_started = phase, now

    def screenshots_dir(self, settings: Settings) -> Path:
        chosen = settings.screenshot_path
        return chosen / self.session_id if chosen else self.path / "screenshots"

    def take_time_of(self, phase: str) -> int:
        return self._milliseconds.pop(phase, 0)

    def finish(self, result: RunResult) -> None:
        """Every result ends here, so this is where its secrets are removed."""
        if not (result.plugin_slug or result.runs):
            # It was cut short, and knows only why.
            result.plugin_slug = self.plugin
            progress = read_progress(self.path)
            result.test_results.add(progress.steps + progress.never_ran * result.is_stopped)
        self.secrets.remove_from_result(result)
        self._enter("")
        result.session_id = self.session_id
        # A worker has timed its own phases better than their events can.
        result.timings = dict(self._milliseconds) | result.timings
        result.duration = round((time.monotonic() - self._started) * 1000)
        result.artifacts_path = str(self.path)
        for finding in (*result.errors, *result.warnings):
            place = f" {finding.file}:{finding.line}" if finding.file else ""
            self.log(f"{finding.code} ({finding.source}){place}: {finding.message}")
        add_reproductions(result, self.subject, self.path)
        if scenarios := result.suggested_scenarios:
            result._artifacts[SUGGESTED_FILE] = as_yaml({"test_scenarios": scenarios})
        result._artifacts = {n: self.secrets.remove_from(t) for n, t in result._artifacts.items()}
        for name, text in result._artifacts.items():
            (self.path / name).write_bytes(text.encode(errors="replace"))
        self.log(f"Status: {result.status}")
        stored = {"format": RESULT_FORMAT, **result.model_dump(mode="json", exclude={"login_url"})}
        write_atomically(self.path / RESULT_FILE, json.dumps(stored, indent=2).encode())
        (self.path / PROGRESS_FILE).unlink(missing_ok=True)
        self.result = result
