"""Reading a site's journal, step by step."""

import asyncio
import time
from collections import defaultdict

from plugincompass.findings.host_trouble import disk_full
from plugincompass.findings.records import (
    Begin,
    End,
    Fatal,
    Hang,
    Records,
    ShutDown,
    Stopped,
    Write,
    read_record,
)
from plugincompass.hosts.base import Site
from plugincompass.hosts.php_code import GUARD
from plugincompass.models.problems import HostError

_SECONDS_FOR_LAST_RECORDS = 3


class Journal:
    def __init__(self, site: Site, reached: set[int]) -> None:
        """It adds to `reached` the blocks of every step, judged or not."""
        self._reached = reached
        self.writes_seen = 0
        # The step that is running. It answers for requests that name none, such as curl's.
        self.current_step = ""
        self._site = site
        self._unfinished_line = b""
        self._has_lost_records = False
        self._by_step: defaultdict[str, Records] = defaultdict(Records)

    async def records(self, step: str) -> Records:
        """All that has been written for a step so far."""
        fresh = await self._site.read_journal()
        self._has_lost_records |= b"\0" in fresh
        if self._has_lost_records:
            raise disk_full()
        *lines, self._unfinished_line = (self._unfinished_line + fresh).split(b"\n")
        for line in lines:
            if line and line != GUARD.encode():
                record = read_record(line)
                self.writes_seen += isinstance(record, Write)
                if isinstance(record, End):
                    self._reached.update(record.blocks)
                self._by_step[record.step or self.current_step].append(record)
        return self._by_step[step]

    async def running(self, step: str) -> set[str]:
        """The step's requests that have begun and not ended."""
        records = await self.records(step)
        return {r.request for r in records.of(Begin)} - {r.request for r in records.of(End)}

    async def wait_for_end(self, step: str, request: str) -> bool:
        """A response can arrive before its request has written its last records."""
        give_up = time.monotonic() + _SECONDS_FOR_LAST_RECORDS
        while time.monotonic() < give_up:
            if await self._has_ended(step, request):
                return True
            await asyncio.sleep(0.003)
        # A journal that is only late must not read as one with no errors in it.
        await self._site.catch_up()
        return await self._has_ended(step, request)

    async def wait_until_ended(self, step: str, request: str) -> None:
        """With no limit of its own."""
        while not await self._has_ended(step, request):
            await asyncio.sleep(0.02)

    async def _has_ended(self, step: str, request: str) -> bool:
        return any(end.request == request for end in (await self.records(step)).of(End))

    async def wait_until_quiet(self, step: str) -> None:
        """A browser's requests can go on after it has left."""
        await self._site.catch_up()
        give_up = time.monotonic() + _SECONDS_FOR_LAST_RECORDS
        while await self.running(step) and time.monotonic() < give_up:
            await asyncio.sleep(0.01)

    async def wait_for_requests(self, step: str) -> None:
        """Those that a command made, whose last records may follow their answers."""
        if any(not record.step for record in await self.records(step)):
            await self.wait_until_quiet(step)

    async def refuse_if_killed(self, step: str, seconds: float, request: str = "") -> None:
        """A web server passes off what a killed PHP had sent as a whole page, with status 200."""
        give_up = time.monotonic() + seconds
        while not (records := await self.records(step)).of(Hang, Stopped):
            begun = {request} if request else {record.request for record in records.of(Begin)}
            if begun <= {record.request for record in records.of(End, ShutDown, Fatal)}:
                return
            if time.monotonic() > give_up:
                raise php_was_killed()
            await asyncio.sleep(0.05)

    def forget(self, step: str) -> None:
        self._by_step.pop(step, None)


def php_was_killed() -> HostError:
    return HostError(
        "site_unreachable",
        "PHP was killed, or crashed, in the middle of a request or command.",
        "Check that the host has memory to spare, then run again.",
    )
