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
from plugincompass.run.context import RunContext

if TYPE_CHECKING:
    from plugincompass.checks.browser.tab import BrowserResources


class AuditRun:
    def __init__(
        self, context: RunContext, plugin: Bundle, resources: "BrowserResources | None"
    ) -> None:
        self.ledger = Ledger()
        self.auditor: Auditor | None = None
        self._context = context
        self._plugin = plugin
        self._browser = resources
        self._is_heard = False

    def speak_up(self) -> None:
        """While scenarios run, the progress is theirs."""
        self._is_heard = True

    def _emit(self, event: Event) -> None:
        if self._is_heard and isinstance(event, StepStarted):
            self._context.emit(event)

    async def run(self) -> None:
        context, in_browser = self._context, None
        if self._browser:
            from plugincompass.checks.audit.in_browser import audit_in_browser

            in_browser = partial(audit_in_browser, self._browser)
        probe = {**context.plan.probe_settings(self._plugin), "audit": True}
        site = await context.lane.open_site(context.recipe, probe, self._plugin)
        bench = Bench(site, self._plugin, context.clock, self.ledger, self._emit)
        try:
            self.auditor = Auditor(bench)
            await run_audit(self.auditor, context.plan.request.setup, in_browser)
        finally:
            await asyncio.shield(asyncio.gather(bench.connection.client.close(), site.close(None)))
