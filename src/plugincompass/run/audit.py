"""The audit's share of an attempt: its own site, destroyed at once."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from plugincompass.checks.audit.auditor import Auditor
from plugincompass.checks.audit.tour import run_audit
from plugincompass.checks.bench import Bench
from plugincompass.findings.ledger import Ledger
from plugincompass.models.events import Event, StepStarted
from plugincompass.plugins.bundle import Bundle
from plugincompass.run.stage import Stage

if TYPE_CHECKING:
    from plugincompass.checks.browser.tab import Studio


class AuditRun:
    def __init__(self, stage: Stage, plugin: Bundle, studio: "Studio | None") -> None:
        self.ledger = Ledger()
        self.auditor: Auditor | None = None
        self._stage = stage
        self._plugin = plugin
        self._studio = studio
        self._is_heard = False

    def speak_up(self) -> None:
        """While scenarios run, the progress is theirs."""
        self._is_heard = True

    def _emit(self, event: Event) -> None:
        if self._is_heard and isinstance(event, StepStarted):
            self._stage.emit(event)

    async def run(self) -> None:
        stage, in_browser = self._stage, None
        if self._studio:
            from plugincompass.checks.audit.in_browser import audit_in_browser

            in_browser = partial(audit_in_browser, self._studio)
        probe = {**stage.plan.probe_settings(self._plugin), "audit": True}
        site = await stage.lane.open_site(stage.recipe, probe, self._plugin)
        bench = Bench(site, self._plugin, stage.clock, self.ledger, self._emit)
        try:
            self.auditor = Auditor(bench)
            await run_audit(self.auditor, stage.plan.request.setup, in_browser)
        finally:
            await asyncio.shield(asyncio.gather(bench.connection.client.close(), site.close(None)))
