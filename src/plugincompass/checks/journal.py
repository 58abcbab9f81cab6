"""Reading a site's journal, step by step."""

import asyncio
import time
from collections import defaultdict
from contextlib import suppress

from pydantic import ValidationError

from plugincompass.findings.records import Record, of_kind
from plugincompass.hosts.base import Site
from plugincompass.models.problems import HostError

_SECONDS_FOR_LAST_WORDS = 3


class Journal:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._unfinished_line = b""
        self._by_step: defaultdict[str, list[Record]] = defaultdict(list)

    async def records(self, step: str) -> list[Record]:
        """All that has been written for a step so far."""
        fresh = await self._site.read_journal()
        *lines, self._unfinished_line = (self._unfinished_line + fresh).split(b"\n")
        for line in filter(None, lines):
            with suppress(ValidationError):
                record = Record.model_validate_json(line)
                self._by_step[record.step].append(record)
        return self._by_step[step]

    async def running(self, step: str) -> set[str]:
        """The step's requests that have begun and not ended."""
        records = await self.records(step)
        begun = {record.request for record in records if record.kind == "begin"}
        return begun - {record.request for record in records if record.kind == "end"}

    async def wait_for_end(self, step: str, request: str) -> bool:
        """A response can arrive before its request has written its last records."""
        give_up = time.monotonic() + _SECONDS_FOR_LAST_WORDS
        while time.monotonic() < give_up:
            if await self._has_ended(step, request):
                return True
            await asyncio.sleep(0.003)
        # A journal that is only late must not read as one with no errors in it.
        await self._site.catch_up()
        return await self._has_ended(step, request)

    async def _has_ended(self, step: str, request: str) -> bool:
        records = await self.records(step)
        return any(record.request == request and record.kind == "end" for record in records)

    async def wait_until_quiet(self, step: str) -> None:
        """A browser's requests can go on after it has left."""
        await self._site.catch_up()
        give_up = time.monotonic() + _SECONDS_FOR_LAST_WORDS
        while await self.running(step) and time.monotonic() < give_up:
            await asyncio.sleep(0.01)

    async def refuse_if_killed(self, step: str, seconds: float, request: str = "") -> None:
        """A web server passes off what a killed PHP had sent as a whole page, with status 200."""
        give_up = time.monotonic() + seconds
        while not of_kind(records := await self.records(step), "hang", "stopped"):
            begun = {request} if request else {r.request for r in of_kind(records, "begin")}
            if begun <= {
                record.request for record in of_kind(records, "end", "shut_down", "fatal")
            }:
                return
            if time.monotonic() > give_up:
                raise HostError(
                    "site_unreachable",
                    "PHP was killed, or crashed, in the middle of a request or command.",
                    "Check that the host has memory to spare, then run again.",
                )
            await asyncio.sleep(0.05)

    def forget(self, step: str) -> None:
        self._by_step.pop(step, None)
