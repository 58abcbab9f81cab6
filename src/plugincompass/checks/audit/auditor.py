"""The audit's way of taking a step: bounded, and noted as exercised or skipped."""

import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from plugincompass.checks.audit.assets import Assets
from plugincompass.checks.audit.evidence import Sieve
from plugincompass.checks.bench import Bench, Step
from plugincompass.checks.client import ANONYMOUS, Page, Visit
from plugincompass.checks.lifecycle import judge_page
from plugincompass.findings.interpret import FATAL_CODES
from plugincompass.findings.records import of_kind
from plugincompass.models.problems import HostError, NeedsMysql
from plugincompass.models.result import Audit

Item = TypeVar("Item")

# Half of what a scenario's page gets, so that a hang costs seconds.
_CPU_SHARE = 1 / 6
_MOST_SECONDS = 90
_MOST_HANGS = 3
# These spoil one check, and say nothing of the others.
_LOCAL_TROUBLE = {*FATAL_CODES, "missing_extension", "cron_unfinished"}


class Auditor:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.blame = bench.blame
        self.report = Audit()
        self.assets = Assets(bench)
        self.added_options: set[str] = set()
        # Where a browser should look, with who is logged in.
        self.own_pages: list[Visit] = []
        self._give_up = time.monotonic() + min(_MOST_SECONDS, bench.clock.remaining * 0.6)

    def some(self, items: Sequence[Item], most: int, what: str) -> Iterator[Item]:
        if len(items) > most:
            self.report.skipped.append(f"{len(items) - most} more {what}: over the limit of {most}")
        return iter(items[:most])

    async def exercise(
        self,
        name: str,
        work: Callable[[Step], Awaitable[Item]],
        *,
        sieve: Sieve | None = None,
        cpu_share: float = _CPU_SHARE,
    ) -> Item | None:
        if self.bench.hangs >= _MOST_HANGS or time.monotonic() > self._give_up:
            reason = "the plugin keeps hanging" if self.bench.hangs else "the audit's time ran out"
            self.report.skipped.append(f"{name}: {reason}")
            return None
        try:
            async with self.bench.step(f"Audit: {name}", "audit", cpu_share) as step:
                step.sieve = sieve
                outcome = await work(step)
                options = of_kind(await step.records(), "option")
                self.added_options |= {record.data["name"] for record in options}
        except HostError as problem:
            is_made_up = (
                sieve and isinstance(problem, NeedsMysql) and "syntax" not in problem.message
            )
            if problem.code not in _LOCAL_TROUBLE and not is_made_up:
                raise
            self.report.skipped.append(f"{name}: {problem.message[:200]}")
            return None
        self.report.exercised.append(name)
        return outcome

    async def with_rest_nonce(self, visit: Visit) -> Visit:
        """Without it the REST API ignores the login cookies."""
        nonces = (await self.bench.traffic().login(visit.user)).nonces
        header = {"X-WP-Nonce": nonces["wp_rest"]} if nonces else {}
        return replace(visit, headers={**visit.headers, **header})

    async def load(self, step: Step, visit: Visit) -> Page:
        """A request whose assets must load."""
        page = await step.visit(visit)
        if not of_kind(await step.records(), "fatal", "hang"):
            await self.assets.check(step, page)
        return page

    async def core_page(self, name: str, visit: Visit) -> Page | None:
        async def work(step: Step) -> Page:
            page = await self.load(step, visit)
            await judge_page(step, visit, page)
            return page

        return await self.exercise(as_user(name, visit.user), work)

    async def request(self, name: str, visit: Visit, sieve: Sieve | None = None) -> Page | None:
        """Any status will do: only what the probe sees counts."""
        name = as_user(name, visit.user)
        return await self.exercise(name, lambda step: self.load(step, visit), sieve=sieve)


def as_user(name: str, user: str) -> str:
    return name if user == ANONYMOUS else f"{name} as {user}"
