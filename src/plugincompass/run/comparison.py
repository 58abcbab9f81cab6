"""`compare_with`: the old version is explored, and the new one does the same.

Whatever differs is done again by both, in turns and on further sites. So a time, a nonce or a
random word differs within a version too, and is known as noise.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from plugincompass.checks.actions.action import key_of_journey
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.comparing.declared import declared_in
from plugincompass.checks.comparing.lines import LinesByKind, lines_of, record_of
from plugincompass.checks.comparing.scripts import has_other_scripts, uses_of_pages
from plugincompass.checks.comparing.steps import StepRuns
from plugincompass.checks.explore.explorer import Explorer
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.registry import Selection
from plugincompass.checks.site.step_record import StepRecord
from plugincompass.checks.variations.replaying import APART
from plugincompass.models.problems import HostError
from plugincompass.models.result import MOST_CHANGES, Change
from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.compared import unusable
from plugincompass.run.attempt import Attempt
from plugincompass.run.scenarios import Test
from plugincompass.run.side_site import NotStarted, SideSite, side_site

# Twice can draw the same one of a few quotes, on both sides. Four times hardly can.
_MOST_ROUNDS = 4
_REGISTERED = "What the plugin registers"


class Comparison:
    def __init__(self, attempt: Attempt, old: Bundle) -> None:
        self._attempt, self._context, self._old = attempt, attempt.context, old
        self._sites = AsyncExitStack()
        self._gone: dict[str, Change] = {}
        # Journeys whose last step only the old version could do, in each round so far.
        self._lost: set[Trace] = set()

    async def changes(self) -> list[Change]:
        async with self._sites:
            first = await self._open(self._old)
            scenarios = self._runs_of([*first.first_steps, *await first.play(self._tests)])
            visits, in_browser, had = await self._explore(first)
            # The new version starts between the old one's two starts, so their times vary as much.
            self._new_site = await self._open(self._attempt.plugin)
            self._old_site = await self._open(self._old)
            for name in sorted(had - await self._declared_now()):
                self._gone[name] = Change(step=_REGISTERED, kind="removed", before=name, after="")
            await self._repeat_scenarios(scenarios)
            journeys = await self._repeat_journeys([v.trace for v in visits] + in_browser)
            found = [change for runs in (*scenarios, *journeys) for change in runs.changes()]
            pictures = await self._pictures(visits, found)
        once = {(c.kind, c.before, c.after): c for c in [*self._gone.values(), *found][::-1]}
        firsts = [c for c in (*self._gone.values(), *found) if once[c.kind, c.before, c.after] is c]
        return [*firsts[: MOST_CHANGES - len(pictures)], *pictures]

    @property
    def _tests(self) -> list[Test]:
        return self._context.plan.tests

    async def _open(self, plugin: Bundle) -> SideSite:
        return await self._sites.enter_async_context(self._side_site(plugin))

    @asynccontextmanager
    async def _side_site(self, plugin: Bundle) -> AsyncIterator[SideSite]:
        try:
            async with side_site(self._context, plugin, is_audited=True) as side:
                yield side
        except NotStarted as cause:
            which = "that version" if plugin is self._old else "the plugin"
            raise unusable(
                f"{which} does not start on a fresh site: {str(cause)[:400]}",
                "Name a version that works with this PHP, WordPress and set-up.",
            ) from cause

    @asynccontextmanager
    async def _further_sites(self) -> AsyncIterator[tuple[SideSite, SideSite]]:
        async with self._side_site(self._old) as old, self._side_site(self._attempt.plugin) as new:
            yield old, new

    async def _explore(self, side: SideSite) -> tuple[list[Visit], list[Trace], set[str]]:
        """Gives the journeys to compare without a browser and in one, and what is registered."""
        session, audited = side.session, self._attempt.auditor.site_map
        site = SiteMap(session.source, session.coverage)
        site.is_multisite, site.is_sqlite = audited.is_multisite, audited.is_sqlite
        site.inserted_blocks = audited.inserted_blocks
        checks = self._context.plan.checks
        selection = Selection([c for c in checks.chosen if c.id not in APART], checks.disabled)
        explorer = Explorer(side.replayer, site, selection)
        await explorer.survey()
        await explorer.try_everything()
        if audited.uses_browser:
            await explorer.use_scripts()
        await explorer.go_deeper()
        visits = [visit for visit in site.visits if _can_be_compared(visit)]
        used = site.visits if has_other_scripts(self._old, self._attempt.plugin) else []
        repeated = [await side.replayer.replay(journey) for journey in uses_of_pages(used)]
        self._note_uncompared(one for one in repeated if one.obstacle)
        in_browser = [one for one in repeated if not one.obstacle]
        return visits, in_browser, declared_in(explorer.fresh.survey)

    async def _declared_now(self) -> set[str]:
        session = self._new_site.session
        site = SiteMap(session.source, session.coverage)
        explorer = Explorer(self._new_site.replayer, site, Selection())
        await explorer.survey()
        return declared_in(explorer.fresh.survey)

    def _runs_of(self, steps: Sequence[StepRecord]) -> list[StepRuns]:
        return [StepRuns(step.name, [lines_of(step, self._old.version)]) for step in steps]

    async def _repeat_scenarios(self, steps: list[StepRuns]) -> None:
        for is_again in map(bool, range(_MOST_ROUNDS)):
            for side in (self._new_site, self._old_site):
                first_steps = side.first_steps
                # Two starts may fall on the same second of different minutes.
                if is_again and any(runs.changes() for runs in steps[: len(first_steps)]):
                    async with self._side_site(side.session.plugin) as another:
                        first_steps = another.first_steps
                done = [*first_steps, *await side.play(self._tests)]
                for runs, step in zip(steps, done, strict=True):
                    (runs.news if side is self._new_site else runs.olds).append(_lines(step, side))
                if not any(runs.changes() for runs in steps):
                    return

    async def _repeat_journeys(self, olds: list[Trace]) -> list[StepRuns]:
        """Each round makes its states anew, since two rows of one second may sort either way."""
        journeys = [(old, self._with_the_audits(old)) for old in olds]
        due = [(old, runs) for old, runs in journeys if not runs.news or runs.changes()]
        for _ in range(_MOST_ROUNDS):
            await asyncio.gather(*(self._repeat(old, runs) for old, runs in due))
            due = [(old, runs) for old, runs in due if old in self._lost or runs.changes()]
            for side in (self._new_site, self._old_site):
                side.replayer.forget()
        for old in (old for old in olds if old in self._lost):
            step, label = f"Audit: {old.action.name}", old.action.label
            self._gone.setdefault(label, Change(step=step, kind="removed", before=label, after=""))
        left = [(old, runs) for old, runs in journeys if old.action.label not in self._gone]
        self._note_uncompared(old for old, runs in left if not runs.news)
        return [runs for _, runs in left]

    def _note_uncompared(self, olds: Iterable[Trace]) -> None:
        if audit := self._attempt.result.audit:
            names = (old.action.name for old in olds)
            audit.skipped += [f"comparing the {name}: it could not be done again" for name in names]

    def _with_the_audits(self, old: Trace) -> StepRuns:
        (runs,) = self._runs_of([record_of(old)])
        audited = self._attempt.auditor.traces.get(key_of_journey(old.journey))
        is_usable = audited and not (audited.obstacle or audited.action.change)
        if audited and is_usable and old.action.label not in self._gone:
            runs.news.append(_lines(record_of(audited), self._new_site))
        return runs

    async def _repeat(self, old: Trace, runs: StepRuns) -> None:
        self._lost.discard(old)
        for side in () if old.action.label in self._gone else (self._new_site, self._old_site):
            trace = await side.replayer.replay(old.journey)
            if trace.obstacle:
                runs.news.clear()
                if side is self._new_site and await self._is_lost(old, trace):
                    self._lost.add(old)
                return
            lines = _lines(record_of(trace), side)
            (runs.news if side is self._new_site else runs.olds).append(lines)
            if not runs.changes():
                return

    async def _is_lost(self, old: Trace, new: Trace) -> bool:
        """Only a journey's first step that cannot be done, and that the old version can repeat."""
        # A control that has only moved is not found either.
        if old.action.kind == "browser":
            return False
        if any(one.obstacle or one.action.label in self._gone for one in [*new.history][1:]):
            return False
        return not (await self._old_site.replayer.replay(old.journey)).obstacle

    async def _pictures(self, visits: list[Visit], found: list[Change]) -> list[Change]:
        if not self._new_site.browser:
            return []
        from plugincompass.run.picture_changes import picture_changes

        shown = [visit for visit in visits if visit.action.label not in self._gone]
        with_other_text = {change.step for change in found if change.kind == "text"}
        sides = (self._old_site, self._new_site)
        try:
            return await picture_changes(
                self._attempt, shown, with_other_text, sides, self._further_sites
            )
        except HostError as problem:
            if problem.code != "browser_missing" or self._context.plan.uses_browser:
                raise
            audit = self._attempt.result.audit
            assert audit
            audit.not_run.append(f"comparing pictures: {problem.message}")
            return []


def _lines(step: StepRecord, side: SideSite) -> LinesByKind:
    return lines_of(step, side.session.plugin.version)


def _can_be_compared(visit: Visit) -> bool:
    """What a script sent is a journey of its own, and needs no browser."""
    action = visit.action
    is_plain = not (
        action.change or action.without_plugin or action.is_lookup or action.kind == "asset"
    )
    needs_browser = any(one.kind == "browser" for one in visit.journey)
    return is_plain and not (needs_browser or any(one.obstacle for one in visit.trace.history))
