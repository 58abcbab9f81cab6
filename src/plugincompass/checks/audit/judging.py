"""Applies the rules to each journey that was tried, and reports what is confirmed."""

from collections import Counter

from plugincompass.checks.actions.action import Journey
from plugincompass.checks.actions.replay import Replayer
from plugincompass.checks.browser.screenshots import ScreenshotStore
from plugincompass.checks.explore.focus import Focus
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.explore.surveying import SURVEY
from plugincompass.checks.registry import Selection
from plugincompass.checks.rules.rule import suspicions_of
from plugincompass.checks.verdict.confirm import SharedReplays, confirm
from plugincompass.findings.finding_set import identity
from plugincompass.findings.policy import Doubt
from plugincompass.models.events import Emit, StepStarted

# One fault shows in many journeys. If this many could not prove it, another will hardly.
_MOST_TRIES = 4


class Judge:
    def __init__(
        self,
        replayer: Replayer,
        site: SiteMap,
        selection: Selection,
        emit: Emit,
        pictures: ScreenshotStore | None,
    ) -> None:
        self._pictures = pictures
        self._replayer, self._site, self._selection, self._emit = replayer, site, selection, emit
        self._tries: Counter[object] = Counter()
        self._settled: set[object] = set()

    def _is_asked_for(self, journey: Journey) -> bool:
        """A page may have been opened only to find what another check needs."""
        has, last = self._selection.has, journey[-1].check
        is_chosen = last == SURVEY or any(has(action.check) for action in journey)
        return is_chosen and last not in self._selection.disabled

    async def __call__(self, visit: Visit) -> None:
        site, trace, action = self._site, visit.trace, visit.action
        if action.without_plugin or not self._is_asked_for(visit.journey):
            return
        self._emit(StepStarted(name=f"Audit: {action.name}"))
        if trace.obstacle:
            if action.explores or (visit.state.is_fresh and not action.change):
                site.skip(action.name, trace.obstacle, is_untried=True)
            return
        if site.is_new("exercised", action.name):
            site.log.exercised.append(action.name)
        if trace.lacked_service and not action.change and site.is_new("lacked", action.label):
            site.skip(f"the rest of {action.name}", "it needs an outside service")
        replays = SharedReplays(self._replayer)
        for judge, suspicion in suspicions_of(trace):
            known = (identity(suspicion.fault), suspicion.fault.doubt)
            tries = (known, action.kind, action.label if suspicion.fault.level == "error" else "")
            if (
                known in self._settled
                or self._tries[known] >= 5 * _MOST_TRIES
                or self._tries[tries] >= _MOST_TRIES
            ):
                continue
            self._tries.update([known, tries])
            fault, journey = await confirm(replays, judge, suspicion, trace)
            if fault.doubt == suspicion.fault.doubt and fault.doubt is not Doubt.GUESSED_INPUT:
                self._settled.add(known)
            if fault.doubt is not Doubt.DISPROVED and self._is_asked_for(journey):
                site.report_fault(fault, journey)
                if fault.level == "error":
                    self._keep_picture(visit)
                    site.foci.setdefault(identity(fault), Focus.on((*journey, *visit.lineage)))

    def _keep_picture(self, visit: Visit) -> None:
        browsing, name = visit.trace.output.browsing, f"Audit: {visit.action.name}"
        if self._pictures and browsing and browsing.picture and self._site.is_new("picture", name):
            url = visit.trace.page.url
            self._pictures.add(f"{name} (failed)", browsing.picture, url, name, is_failure=True)
