"""One request to a site, with the probe's instructions, a deadline, and the records that it caused."""

import asyncio
import secrets
import time
from dataclasses import dataclass, field
from typing import Any

from plugincompass.checks.site.checkpoints import Checkpoints
from plugincompass.checks.site.client import SiteClient
from plugincompass.checks.site.clock import Limit
from plugincompass.checks.site.journal import Journal
from plugincompass.checks.site.request import Page, Request
from plugincompass.findings.host_trouble import refuse_if_checkpoint_failed
from plugincompass.findings.records import End, Fatal, Hang, Records
from plugincompass.hosts.base import Site
from plugincompass.models.problems import HostError

_OVERSIZED = 1_000_000


@dataclass(frozen=True)
class Instructions:
    """What the probe is told with each request and command of a step."""

    limit: Limit
    without_plugin: bool = False
    # The journal's records carry it.
    tag: str = field(default_factory=lambda: secrets.token_hex(6))

    def by_name(self) -> dict[str, str]:
        return {
            "step": self.tag,
            "seconds": f"{self.limit.seconds:.2f}",
            "cpu": f"{self.limit.cpu_seconds:.2f}",
            "without": "plugin" if self.without_plugin else "",
        }


@dataclass
class Sender:
    site: Site
    client: SiteClient
    journal: Journal
    checkpoints: Checkpoints

    async def send(self, request: Request, url: str, instructions: Instructions) -> Page:
        pending, self.checkpoints.pending = self.checkpoints.pending, {}
        given = instructions.by_name() | pending
        headers = {f"X-PluginCompass-{name}": value for name, value in given.items()}
        sending = asyncio.ensure_future(
            self.client.send(request.method, url, {**headers, **request.headers}, request.body)
        )
        try:
            if not await self._answers_in_time(sending, instructions):
                return Page(url)
        finally:
            sending.cancel()
        page = sending.result()
        if page.request_id:
            await self._await_records(page, instructions)
        elif page.status in (502, 503, 504):
            raise _no_whole_answer(page)
        else:
            # WordPress had no part in this answer, so the next request must carry them.
            self.checkpoints.pending = pending
        return page

    async def _await_records(self, page: Page, instructions: Instructions) -> None:
        journal, tag = self.journal, instructions.tag
        if page.truncated and len(page.text) >= _OVERSIZED:
            # We stopped reading. Only its end tells a large answer from an endless one.
            ending = asyncio.ensure_future(journal.wait_until_ended(tag, page.request_id))
            try:
                await self._answers_in_time(ending, instructions)
            finally:
                ending.cancel()
        elif not await journal.wait_for_end(tag, page.request_id):
            if page.truncated:
                raise _no_whole_answer(page)
            await journal.refuse_if_killed(tag, instructions.limit.seconds, page.request_id)
        page.records = (await journal.records(tag)).of_request(page.request_id)
        refuse_if_checkpoint_failed(page.records)

    async def _answers_in_time(
        self, sending: asyncio.Future[Any], instructions: Instructions
    ) -> bool:
        """The backstop for a request that the probe cannot stop. Waiting for a worker is free."""
        began, limit = None, instructions.limit
        allowed = limit.seconds + limit.grace
        # PHP's own limit, which names the line, is in whole seconds and must get its turn first.
        least_work = max(limit.seconds / 2, min(limit.cpu_seconds, limit.seconds / 3) + 2)
        while not (await asyncio.wait([sending], timeout=0.2))[0]:
            if began is None and await self.journal.running(instructions.tag):
                began = time.monotonic()
            if began is None or (elapsed := time.monotonic() - began) < allowed:
                continue
            if instructions.without_plugin or elapsed / await self._slowdown(limit) >= least_work:
                await self._stop_as_hang(sending, instructions.tag, elapsed)
                return False
            allowed = elapsed + limit.seconds / 2
        return True

    async def _stop_as_hang(self, sending: asyncio.Future[Any], tag: str, seconds: float) -> None:
        """PHP-FPM has no alarm, so a request that only waits cannot tell where by itself."""
        known = len(await self.journal.records(tag))
        if self.site.interrupt_requests():
            await asyncio.wait([sending], timeout=0.5)
        records = await self.journal.records(tag)
        stack = next((fatal.stack for fatal in Records(records[known:]).of(Fatal)), [])
        records[known:] = [Hang(seconds=seconds, stack=stack)]
        await self.site.stop_requests()

    async def _slowdown(self, limit: Limit) -> float:
        """How many times longer than its own work a request takes on the host just now."""
        login, bare = Request("/wp-login.php"), Instructions(limit, without_plugin=True)
        page = await self.send(login, self.client.absolute(login.url), bare)
        return max([1, *(end.seconds / max(end.cpu_seconds, 0.1) for end in page.records.of(End))])


def _no_whole_answer(page: Page) -> HostError:
    return HostError(
        "site_unreachable",
        f"PHP gave no whole answer at {page.url} (HTTP {page.status}).",
        "Check that PHP is running on the host and has memory, then run again.",
    )
