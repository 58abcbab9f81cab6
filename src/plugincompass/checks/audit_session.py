"""A session on one of the audit's sites: steps are bounded, and noted as exercised or skipped."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from plugincompass.checks.assets import check_assets
from plugincompass.checks.inventory import Survey
from plugincompass.checks.nonces import GivenNonces
from plugincompass.checks.pages import judge_page, report_if_broken_off
from plugincompass.checks.sightings import Sightings
from plugincompass.checks.site.control import FailsWithoutPlugin
from plugincompass.checks.site.evidence import FindingFilter, probe
from plugincompass.checks.site.log import Observations
from plugincompass.checks.site.replies import NetworkNames
from plugincompass.checks.site.request import ANONYMOUS, CALL_HEADER, Page, Request
from plugincompass.checks.site.session import SessionOptions, SiteSession
from plugincompass.checks.site.step import Step
from plugincompass.checks.site.writes import lasting_writes
from plugincompass.checks.update.state import Update
from plugincompass.checks.uses import Uses
from plugincompass.findings.fault import Fault
from plugincompass.findings.host_trouble import SqliteGap
from plugincompass.findings.records import Callback
from plugincompass.hosts.base import Site
from plugincompass.models.events import Emit
from plugincompass.models.problems import HostError
from plugincompass.models.result import Audit
from plugincompass.plugins.dependency import Dependency

if TYPE_CHECKING:
    from plugincompass.checks.browser.tab import BrowserResources

Item = TypeVar("Item")

# Half of what a scenario's page gets, so that a hang costs seconds.
_CPU_SHARE = 1 / 6
_MOST_HANGS = 3
_PLAIN_PAGES = ("/", "/hello-world/", "/wp-admin/")
# These spoil one step, and say nothing of the others.
_LOCAL_TROUBLE = {"missing_extension", "cron_unfinished"}


@dataclass
class AuditState:
    """What the audit's sites share."""

    browser: "BrowserResources | None" = None
    update: Update | None = None
    plugin_check: Dependency | None = None
    report: Audit = field(default_factory=Audit)
    observed: Observations = field(default_factory=Observations)
    # Those of the scenarios' site.
    observed_in_scenarios: Observations = field(default_factory=Observations)
    survey: Survey = field(default_factory=Survey)
    # The tables, roles and so on that a site has before activation.
    stored_before: dict[str, list[str]] = field(default_factory=dict)
    nonces: GivenNonces = field(default_factory=GivenNonces)
    network_names: list[str] | None = None
    # By its name, the markup that the editor saves for a block that was just inserted.
    inserted_blocks: dict[str, str] = field(default_factory=dict)
    # What one check found out and others need, by its class.
    shared: dict[type, Any] = field(default_factory=dict)
    uses: Uses = field(default_factory=Uses)
    sightings: Sightings = field(default_factory=Sightings)

    def take_in(self, step: Step) -> None:
        self.sightings.take_in(step)
        for request, page in step.pages:
            self.nonces.take_in(request, page)
            self.uses.take_in(
                request, page, is_plain=request.url in _PLAIN_PAGES and not _is_a_change(request)
            )

    def has_served(self, text: str) -> bool:
        """Whether some page has held this text."""
        return bool(self.pages_holding(text))

    def pages_holding(self, text: str) -> list[str]:
        return [page.text for page in self.uses.served if text in page.text]


class AuditSession(SiteSession):
    def __init__(self, site: Site, options: SessionOptions, emit: Emit, audit: AuditState) -> None:
        super().__init__(site, options, emit)
        self.audit = audit
        self.observed = audit.observed
        self.later_survey: Survey | None = None

    @property
    def survey(self) -> Survey:
        return self.later_survey or self.audit.survey

    def report(self, fault: Fault) -> None:
        fault.step = fault.step or f"Audit: {self.log.check}"
        super().report(fault)

    def skip(self, what: str, reason: str) -> None:
        self.log.skipped.append(f"{what}: {reason}")

    def at_most(self, most: int, items: Sequence[Item], what: str) -> Sequence[Item]:
        if len(items) > most:
            self.skip(f"{len(items) - most} more {what}", f"over the limit of {most}")
        return items[:most]

    def add_own_page(self, request: Request) -> None:
        self.observed.own_pages.setdefault(self.log.check or "", []).append(request)

    async def exercise(
        self,
        name: str,
        work: Callable[[Step], Awaitable[Item]],
        evidence: FindingFilter | None = None,
        cpu_share: float = _CPU_SHARE,
    ) -> Item | None:
        """Does the work as a step. None if it was skipped."""
        keeps_hanging = self.observed.hangs >= _MOST_HANGS
        if keeps_hanging or time.monotonic() > self.log.deadline:
            self._cut(name, "the plugin keeps hanging" if keeps_hanging else "its time ran out")
            return None
        try:
            async with self.step(f"Audit: {name}", "audit", cpu_share) as step:
                step.evidence = evidence
                outcome = await work(step)
            self.audit.take_in(step)
            if any(lasting_writes(page.all_records) for r, page in step.pages if _is_a_change(r)):
                self.history += step.scenarios
        except HostError as problem:
            from_our_input = evidence and isinstance(problem, SqliteGap) and not problem.is_certain
            is_local = isinstance(problem, FailsWithoutPlugin) or problem.code in _LOCAL_TROUBLE
            if not (is_local or from_our_input):
                raise
            self._cut(name, problem.message[:200])
            return None
        finally:
            # What a made-up call stored must not spoil a later step.
            if evidence and step.start and not step.keeps_effects:
                self.restore(step.start)
        if name not in self.log.exercised:
            self.log.exercised.append(name)
        return outcome

    async def probe_rule(self, callback: Callback | None = None) -> FindingFilter:
        """The evidence rule for a request that nothing links to."""
        if self.audit.network_names is None and not self.site.facts.multisite:
            self.audit.network_names = (await self.call("network-names", NetworkNames)).names
        return probe(self.source, callback, self.audit.network_names or ())

    def _cut(self, name: str, reason: str) -> None:
        self.log.is_complete = False
        self.skip(name, reason)

    async def visit(
        self, name: str, request: Request, evidence: FindingFilter | None = None
    ) -> Page | None:
        """Any status will do: only what the probe sees counts."""
        return await self.exercise(as_user(name, request), lambda s: load(s, request), evidence)

    async def visit_own_page(
        self, name: str, request: Request, evidence: FindingFilter | None = None
    ) -> Page | None:
        """A page that shows the plugin's content, and so must not break off."""

        async def work(step: Step) -> Page:
            page = await load(step, request)
            report_if_broken_off(step, request, page)
            return page

        return await self.exercise(as_user(name, request), work, evidence)

    async def visit_core_page(self, name: str, request: Request) -> Page | None:
        """A page that works without the plugin, and so must work with it."""

        async def work(step: Step) -> Page:
            page = await load(step, request)
            await judge_page(step, request, page)
            return page

        return await self.exercise(as_user(name, request), work)


async def load(step: Step, request: Request) -> Page:
    """A request whose scripts, styles and images must load too."""
    page = await step.request(request)
    if not (await step.records()).has_crash:
        await check_assets(step, page)
    return page


def _is_a_change(request: Request) -> bool:
    """A page that stores something on each visit, such as a counter, needs no retelling."""
    return request.method != "GET" and request.headers.get(CALL_HEADER, "sample") == "sample"


def as_user(name: str, request: Request) -> str:
    return name if request.user == ANONYMOUS else f"{name} as {request.user}"
