"""The server's own rounds: health checks, cleanup and samples of the host's load."""

import asyncio
import logging
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime

from plugincompass.models.health import Check, Health, Usage
from plugincompass.models.problems import Problem
from plugincompass.models.settings import Settings
from plugincompass.run.doctor import examine_or_fail
from plugincompass.run.maintenance import clean_up, usage_of
from plugincompass.web.alerts import Alerts

_SECONDS_BETWEEN_SAMPLES = 5
_SAMPLES_KEPT = 720
_SECONDS_FOR_CLEANUP = 300
_SECONDS_FOR_A_SAMPLE = 20

log = logging.getLogger(__name__)


class Monitor:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._alerts = Alerts(settings)
        self.health = Health(
            checks=[Check(name="start", status="failed", detail="Not checked yet.")]
        )
        self.checked: datetime | None = None
        self.has_checked = asyncio.Event()
        self.samples: deque[Usage] = deque(maxlen=_SAMPLES_KEPT)

    async def watch_health(self) -> None:
        while True:
            health = await self._examine()
            if _failures(health) != (_failures(self.health) if self.checked else set()):
                # A server that stops or starts during a round fails checks that are not its own.
                health = await self._examine()
            self.health, self.checked = health, datetime.now(UTC)
            self.has_checked.set()
            await self._alerts.tell(health)
            try:
                await asyncio.wait_for(clean_up(self._settings), _SECONDS_FOR_CLEANUP)
            except (Problem, OSError) as trouble:
                log.warning("Cleanup failed: %s", trouble)
            await asyncio.sleep(self._settings.health_interval)

    async def _examine(self) -> Health:
        return await examine_or_fail(
            self._settings, self.health if self.checked else Health(checks=[])
        )

    async def watch_usage(self) -> None:
        while True:
            if usage := await self.usage():
                self.samples.append(usage)
            await asyncio.sleep(min(_SECONDS_BETWEEN_SAMPLES, self._settings.health_interval))

    async def usage(self) -> Usage | None:
        """None while the host cannot be reached, which the health checks explain."""
        with suppress(Problem, OSError):
            return await asyncio.wait_for(usage_of(self._settings), _SECONDS_FOR_A_SAMPLE)
        return None


def _failures(health: Health) -> set[str]:
    return {check.name for check in health.checks if check.status == "failed"}
