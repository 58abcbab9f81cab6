"""The errors that already settle a run's verdict, told while the run goes on."""

import asyncio
from collections.abc import Callable

from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_set import identity
from plugincompass.findings.ignoring import is_ignored
from plugincompass.models.request import RunRequest
from plugincompass.models.result import Finding

STOPPED = "fail_fast stopped the run at its first error"
_MOST_TOLD = 20


class EarlyErrors:
    def __init__(self, request: RunRequest, announce: Callable[[Finding], None]) -> None:
        self._request = request
        self._announce = announce
        self._told: set[tuple[object, ...]] = set()
        # Only ever done under fail_fast.
        self.stop: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def hear(self, fault: Fault) -> None:
        request = self._request
        fails = fault.level == "error" or (request.strict and fault.level == "warning")
        if not (fails and fault.is_plugins) or is_ignored(fault.finding(), request.ignore):
            return
        if identity(fault) not in self._told and len(self._told) < _MOST_TOLD:
            self._told.add(identity(fault))
            self._announce(fault.finding())
        if request.fail_fast and not self.stop.done():
            self.stop.set_result(None)
