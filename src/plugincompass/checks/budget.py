"""The audit's time, and each check's share of it."""

import time

from plugincompass.checks.site.log import Observations

MOST_SECONDS = 90
# On a quiet machine, with nothing but WordPress beside the plugin.
USUAL_SECONDS = 30
_LEAST_SECONDS = 1.5


class Budget:
    def __init__(self, seconds: float, run_seconds_left: float, observed: Observations) -> None:
        self._started = time.monotonic()
        self._seconds = seconds
        self._most = min(MOST_SECONDS, run_seconds_left * 0.6)
        self._observed = observed

    def deadline_for(self, check_seconds: float, sites: int) -> float:
        """A large plugin's first checks must leave some time for each of its last."""
        now, slowdown = time.monotonic(), self._observed.slowdown
        left = self._started + min(self._seconds * slowdown, self._most) - now
        share = max(left / 3 if sites > 1 else left / 2, _LEAST_SECONDS)
        return min(now + share, now + check_seconds * slowdown, self._started + self._most)
