"""The course of an audit: everything once, then deeper where a record was made, then variations."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace

from plugincompass.checks.actions.action import PAGES, Journey
from plugincompass.checks.actions.replay import Replayer
from plugincompass.checks.explore import api_keys, deeper
from plugincompass.checks.explore.focus import Focus
from plugincompass.checks.explore.frontier import Frontier
from plugincompass.checks.explore.moderation import after_decisions
from plugincompass.checks.explore.own_records import image_made, member_made, records_made
from plugincompass.checks.explore.plans import (
    FOLLOW_UPS,
    GUESSES,
    OFFERINGS,
    TRIALS,
    VARIATIONS,
    Plan,
    Steps,
)
from plugincompass.checks.explore.routes import rest_routes
from plugincompass.checks.explore.scripts import scripts
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.explore.surroundings import after_records, before_records, lists_others
from plugincompass.checks.explore.surveying import SURVEY, asking, survey_from
from plugincompass.checks.registry import Selection
from plugincompass.checks.rules.conditions import Condition
from plugincompass.checks.site.request import ANONYMOUS

# In units of work, of which a request is about one.
BUDGETS = {"once": 2000, "scripts": 400, "deeper": 500, "variations": 500, "trials": 400}
_MOST_ROUNDS = 3
_MOST_CHOICES = 8
# Their pages are opened for any check that reads pages.
_FIND_PAGES = {"admin-pages", "admin-screens", "blocks", "front-pages", "rewrite-rules"}
_FIND_PAGES |= {"content-types", "screens", "shortcodes", "widgets"}
_FILL_THE_SITE = ("forms", "settings", "meta-boxes", "browser-buttons")


class Explorer:
    def __init__(
        self,
        replayer: Replayer,
        site: SiteMap,
        selection: Selection,
        judge: Callable[[Visit], Awaitable[None]] | None = None,
        focus: Focus | None = None,
    ) -> None:
        """With a `focus`, it tries nothing else."""
        self.site, self.fresh, self._focus = site, State(), focus
        self._replayer, self._selection, self._judge = replayer, selection, judge
        self._frontier = Frontier(replayer, site, self._is_wanted, self._take_in)
        self._sequels = [*FOLLOW_UPS]

    def take_over_from(self, other: "Explorer") -> None:
        self._frontier.take_over_from(other._frontier)

    def _is_wanted(self, journey: Journey) -> bool:
        selection, action = self._selection, journey[-1]
        if self._focus and action.check != SURVEY and action not in self._focus:
            return False
        if action.check == SURVEY or selection.has(action.check):
            return True
        is_filled = any(
            a.check in _FILL_THE_SITE and a.kind in ("form", "call") for a in journey[:-1]
        )
        if is_filled and action.check not in selection.disabled:
            return True
        finds_pages = action.check in _FIND_PAGES and action.kind in (*PAGES, "link")
        return finds_pages and any(check.reads_pages for check in selection.chosen)

    async def _take_in(self, visit: Visit) -> None:
        if self._judge:
            await self._judge(visit)
        is_last = isinstance(visit.action.change, Condition)
        if not (visit.trace.obstacle or visit.action.without_plugin or is_last):
            for sequel in self._sequels:
                self._frontier.add(visit.state, sequel(visit, self.site), visit)

    async def try_all(self, state: State, journeys: Iterable[Journey]) -> list[Visit | None]:
        """Gives None for one that was not tried."""
        visits: list[Visit | None] = []

        def noting(number: int, journey: Journey) -> Steps:
            visits[number] = yield journey

        plans = [noting(number, journey) for number, journey in enumerate(journeys)]
        visits += [None] * len(plans)
        await self._carry_out(state, plans)
        return visits

    async def _carry_out(self, state: State, plans: Iterable[Plan]) -> None:
        self._frontier.add(state, plans)
        await self._frontier.drain()

    async def survey(self) -> None:
        self.fresh = await self._surveyed(self.fresh)

    async def _surveyed(self, state: State) -> State:
        """A plugin registers more once it is configured."""
        visits = await self.try_all(state, asking(state))
        return replace(state, survey=survey_from(visits, state.survey))

    async def try_everything(self) -> None:
        self._frontier.budget = BUDGETS["once"]
        await self._tour(self.fresh)

    @property
    def has_spent_budget(self) -> bool:
        return self._frontier.budget <= 0

    async def use_scripts(self) -> None:
        """From here on, a page that loads the plugin's scripts is also used in a browser."""
        self._frontier.budget, self.site.uses_browser = BUDGETS["scripts"], True
        self._sequels.append(scripts)
        # Of pages with the same scripts, a visitor's is the one to try.
        for visit in sorted(self.site.visits, key=lambda visit: visit.action.user != ANONYMOUS):
            self._frontier.add(visit.state, scripts(visit, self.site), visit)
        await self._frontier.drain()

    async def _tour(self, state: State) -> None:
        if state.pages is not None:
            await self._carry_out(state, (state.then(*page) for page in state.pages))
            return
        if state.journey:
            trace = await self._replayer.replay(state.journey)
            records, member = records_made(trace, state.survey), member_made(trace, state.survey)
            state = replace(state, records=records, member=member, image=image_made(trace))
        for turn in ("pages", "calls"):
            offerings = (offers for its_turn, offers in OFFERINGS if its_turn == turn)
            await self._carry_out(
                state, [p for offers in offerings for p in offers(state, self.site)]
            )

    async def go_deeper(self) -> None:
        self._frontier.budget = BUDGETS["deeper"] + BUDGETS["scripts"] / 2 * self.site.uses_browser
        site, fresh = self.site, self.fresh
        records, settings = deeper.making_records(site), deeper.saving_settings(site)
        before, after = before_records(fresh.survey), after_records(fresh.survey, site)
        if records or lists_others(site):
            journey = (*before, *deeper.chained(records), *after)
            await self._tour(State(journey, fresh.survey, " once there is data"))
        if settings:
            configured = State(deeper.chained(settings), fresh.survey, " once configured")
            fresh = replace(fresh, survey=(configured := await self._surveyed(configured)).survey)
            await self._tour(configured)
        for _ in range(_MOST_ROUNDS - 1):
            if len(more := deeper.making_records(site)) == len(records):
                break
            records = more
            journey = (*before, *deeper.chained([*settings, *records]), *after)
            await self._tour(
                State(journey, fresh.survey, f" once there are {len(records)} records")
            )
        await self._use_key()
        if linked := deeper.with_linked_records(site):
            await self._tour(linked)
        for state in [*after_decisions(site)]:
            await self._tour(state)
        for when, journeys in deeper.sparser_entries(site):
            await self._look_after(journeys, when)
        for choice in range(1, _MOST_CHOICES + 1):
            reached = len(site.coverage.reached)
            await self._look_after(
                deeper.other_choices(settings, choice), f" with other choices ({choice})"
            )
            if choice > 1 and len(site.coverage.reached) == reached:
                break

    async def _use_key(self) -> None:
        for state, call in api_keys.with_keys(self.site):
            (visit,) = await self.try_all(state, [call])
            if visit and visit.trace.page.status not in (0, *api_keys.REFUSALS):
                await self._carry_out(state, rest_routes(state, self.site))
                return

    async def _look_after(self, journeys: list[Journey], when: str) -> None:
        """Sends these forms, and opens the pages that may show what all of them stored."""
        sent = await self.try_all(self.fresh, journeys)
        if saved := [
            visit for visit in sent if visit and visit.trace.is_sound and visit.trace.writes
        ]:
            pages = deeper.pages_showing(saved, self.site)
            await self._tour(State(deeper.chained(saved), self.fresh.survey, when, pages))

    async def vary(self) -> None:
        self._frontier.budget = BUDGETS["variations"] + BUDGETS["trials"]
        self._sequels = [*VARIATIONS]
        for id, plans in () if self.site.has_hung else TRIALS.items():
            if self._selection.has(id):
                self._frontier.add(self.fresh, plans(self.site))
        for visit in [
            v for v in self.site.visits if v.trace.is_sound and not v.action.without_plugin
        ]:
            for variation in VARIATIONS:
                self._frontier.add(visit.state, variation(visit, self.site), visit)
        await self._frontier.drain()
        self._frontier.budget, self._sequels = float("inf"), []
        for id, plans in () if self.site.has_hung else GUESSES.items():
            if self._selection.has(id):
                await self._carry_out(self.fresh, plans(self.site))
