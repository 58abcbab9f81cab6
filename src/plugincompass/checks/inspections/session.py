"""What an inspection is, and the session that it is given on one of the audit's sites."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from plugincompass.checks.actions.replay import AUDIT_CPU_SHARE, spoils_one_step
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.inventory import Survey
from plugincompass.checks.registry import check
from plugincompass.checks.site.judgement import judged_step
from plugincompass.checks.site.log import Observations
from plugincompass.checks.site.session import SessionOptions, SiteSession
from plugincompass.checks.site.step import Step
from plugincompass.findings.fault import Fault
from plugincompass.hosts.base import Site
from plugincompass.models.events import Emit
from plugincompass.models.problems import HostError
from plugincompass.models.result import Category
from plugincompass.plugins.dependency import Dependency

if TYPE_CHECKING:
    from plugincompass.checks.browser.tab import BrowserResources

Item = TypeVar("Item")
Work = Callable[["AuditSession"], Awaitable[None]]
# Once the plugin has been surveyed, before and after its pages are used in a browser, after all
# else that uses the site, or on a fresh site where the plugin is as written and not active.
When = Literal["first", "before scripts", "after pages", "last", "own site"]


@dataclass(frozen=True)
class Inspection:
    work: Work
    when: When
    # The id of an inspection whose results it uses.
    after: str


INSPECTIONS: dict[str, Inspection] = {}


def inspection(
    id: str, category: Category, when: When = "first", after: str = "", **more: Any
) -> Callable[[Work], Work]:
    """Declares a check that uses a site by itself. `more` are Check's fields."""

    def declare(work: Work) -> Work:
        INSPECTIONS[id] = Inspection(work, when, after)
        return check(id, category, **more)(work)

    return declare


@dataclass
class AuditState:
    """What the audit's sites share."""

    site_map: SiteMap
    browser: "BrowserResources | None" = None
    plugin_check: Dependency | None = None
    # False where the browser is there only because the plugin has scripts.
    is_browser_asked_for: bool = False
    fresh: State = field(default_factory=State)
    observed_in_scenarios: Observations = field(default_factory=Observations)
    # What one inspection found out and others need, by its class.
    shared: dict[type, Any] = field(default_factory=dict)


class AuditSession(SiteSession):
    def __init__(self, site: Site, options: SessionOptions, emit: Emit, audit: AuditState) -> None:
        super().__init__(site, options, emit)
        self.audit = audit

    @property
    def survey(self) -> Survey:
        return self.audit.fresh.survey

    def report(self, fault: Fault) -> None:
        fault.step = fault.step or f"Audit: {self.log.check}"
        super().report(fault)

    def skip(self, what: str, reason: str) -> None:
        self.log.skipped.append(f"{what}: {reason}")

    def leave_untried(self, what: str, reason: str, count: int = 1) -> None:
        self.skip(what, reason)
        self.log.untried += count

    def at_most(self, most: int, items: Sequence[Item], what: str) -> Sequence[Item]:
        if (over := len(items) - most) > 0:
            self.leave_untried(f"{over} more {what}", f"over the limit of {most}", over)
        return items[:most]

    async def exercise(self, name: str, work: Callable[[Step], Awaitable[Item]]) -> Item | None:
        """Does the work as a step that leaves no trace. None if it was skipped.

        What PHP says meanwhile is not reported: the journeys have judged these pages.
        """
        try:
            async with judged_step(self, f"Audit: {name}", "audit", AUDIT_CPU_SHARE) as step:
                outcome = await work(step)
                step.faults = []
        except HostError as problem:
            if not spoils_one_step(problem):
                raise
            self.leave_untried(name, problem.message[:200])
            return None
        finally:
            if step.start:
                self.restore(step.start)
        if name not in self.log.exercised:
            self.log.exercised.append(name)
        return outcome
