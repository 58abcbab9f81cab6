"""A plugin on its site, and the steps taken there."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from plugincompass.checks.client import Page
from plugincompass.checks.clock import Clock
from plugincompass.checks.control import settle
from plugincompass.checks.traffic import Connection, Traffic
from plugincompass.findings.blame import Blame, Origin
from plugincompass.findings.interpret import BREAKING_CODES, interpret, refuse_if_host_trouble
from plugincompass.findings.ledger import Ledger
from plugincompass.findings.records import of_kind
from plugincompass.hosts.base import Site
from plugincompass.models.events import Emit, StepFinished, StepStarted
from plugincompass.models.problems import Problem
from plugincompass.models.result import Finding, StepResult
from plugincompass.plugins.bundle import Bundle

# A page that needs a third of the step's time in PHP alone is looping; set-up work may need all.
PAGE_CPU_SHARE = 1 / 3
_OUTPUT_HEAD, _OUTPUT_TAIL = 1500, 500


def head_and_tail(text: str, head: int = _OUTPUT_HEAD, tail: int = _OUTPUT_TAIL) -> str:
    if len(text) <= head + tail:
        return text
    return f"{text[:head]}\n[... {len(text) - head - tail} characters cut ...]\n{text[-tail:]}"


class Step(Traffic):
    def __init__(self, bench: "Bench", result: StepResult, cpu_share: float) -> None:
        super().__init__(bench.connection, bench.clock.limit(cpu_share))
        self.bench = bench
        self.result = result
        # Whether what breaks here is an error; where it is expected or proves little, it warns.
        self.is_binding = True
        # Keeps the findings that are evidence, when the request was made up.
        self.sieve: Callable[[list[Finding]], list[Finding]] | None = None
        self._findings: list[Finding] | None = None

    def show(self, page: Page) -> None:
        self.result.status_code = page.status or None
        self.result.output = page.text

    def fail(self, failure: str) -> None:
        self.result.failures.append(failure)

    def report(self, finding: Finding, *, is_error: bool = True) -> None:
        finding.step = self.result.name
        finding.message = self.bench.scrub(finding.message)
        if is_error:
            self.bench.ledger.error(finding)
        else:
            self.bench.ledger.warn(finding)

    async def findings(self) -> list[Finding]:
        """What the probe saw in this step. Call it once the step's requests are made."""
        if self._findings is None:
            records = await self.records()
            refuse_if_host_trouble(records, self.bench.blame, step_failed=False)
            found = list(interpret(records, self.bench.blame))
            if any(finding.code == "hang" for finding in found):
                self.bench.hangs += 1
                if not self.limit.proves_hang:
                    raise self.bench.clock.expired()
            found = self.sieve(found) if self.sieve else found
            self._findings = await settle(found, self, self.bench.blame)
        return self._findings

    async def breakage(self) -> list[Finding]:
        found = await self.findings()
        return [f for f in found if f.source == "plugin" and f.code in BREAKING_CODES]

    async def conclude(self) -> None:
        breakage = await self.breakage() if self.is_binding else []
        self.result.failures[:0] = dict.fromkeys(finding.message for finding in breakage)
        if failed := bool(self.result.failures):
            await self.connection.journal.refuse_if_killed(self.tag, self.limit.seconds)
        refuse_if_host_trouble(await self.records(), self.bench.blame, step_failed=failed)
        for finding in await self.findings():
            self.report(finding, is_error=finding in breakage)
        for end in of_kind(await self.records(), "end"):
            assets = end.data.get("assets", ())
            self.bench.loaded_assets |= {asset["file"] for asset in assets if asset["printed"]}
        self.result.status = "failed" if failed else "passed"


class Bench:
    def __init__(self, site: Site, plugin: Bundle, clock: Clock, ledger: Ledger, emit: Emit):
        self.site = site
        self.plugin = plugin
        self.clock = clock
        self.ledger = ledger
        self.blame = Blame(site.facts, plugin)
        self.connection = Connection(
            site, tuple(f"{verb}-plugin_{plugin.basename}" for verb in ("activate", "deactivate"))
        )
        if "Network" not in plugin.headers:
            self.connection.site_level_plugins.add(plugin.basename)
        self.results: list[StepResult] = []
        self.hangs = 0
        self.loaded_assets: set[str] = set()
        self._emit = emit

    def traffic(self, *, without_plugin: bool = False) -> Traffic:
        """For the run's own errands, which are no step."""
        return Traffic(self.connection, self.clock.limit(1), without_plugin=without_plugin)

    def scrub(self, text: str) -> str:
        return text.replace(self.site.facts.secret, "[secret]")

    @asynccontextmanager
    async def step(
        self, name: str, type: str, cpu_share: float = PAGE_CPU_SHARE
    ) -> AsyncIterator[Step]:
        """A step that a problem cuts short is reported as skipped: it proved nothing."""
        step = Step(self, StepResult(name=name, type=type, status="skipped"), cpu_share)
        self._emit(StepStarted(name=name))
        started = time.monotonic()
        try:
            yield step
            await step.conclude()
        except Problem as problem:
            step.result.failures = [problem.message]
            raise
        finally:
            result = step.result
            result.duration = round((time.monotonic() - started) * 1000)
            result.command = result.command.strip()
            result.output = head_and_tail(self.scrub(result.output))
            result.failures = [head_and_tail(self.scrub(text)) for text in result.failures]
            self.connection.journal.forget(step.tag)
            self._finish(result)

    def skip(self, name: str, type: str, reason: str) -> None:
        self._finish(StepResult(name=name, type=type, status="skipped", output=reason))

    def _finish(self, result: StepResult) -> None:
        self.results.append(result)
        self._emit(StepFinished(step=result))

    def report_failure(self, result: StepResult, origin: Origin | None = None) -> None:
        """A failed scenario is a finding too."""
        finding = (origin or Origin("plugin")).finding(
            "scenario_failed",
            f"{result.name}: {' '.join(result.failures)}",
            "Change the plugin so that this holds, or correct the scenario if it is wrong.",
        )
        finding.step = result.name
        self.ledger.error(finding)
