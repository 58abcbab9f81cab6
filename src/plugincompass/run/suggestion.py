"""`suggest_scenarios`: the audit's journeys on one site, with assertions on what stayed the same."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import chain, zip_longest
from typing import Any

from plugincompass.checks.actions.action import Action, Journey, command
from plugincompass.checks.comparing.lines import lines_of
from plugincompass.checks.site.request import DASHBOARD, Request, ScenarioData
from plugincompass.checks.site.step import Step
from plugincompass.checks.site.step_record import StepRecord
from plugincompass.checks.suggesting import expecting
from plugincompass.checks.suggesting.choosing import chosen_legs
from plugincompass.checks.suggesting.expecting import Runs
from plugincompass.checks.suggesting.markup import Markup
from plugincompass.checks.suggesting.stored import reading_command
from plugincompass.checks.suggesting.worked_out import Code
from plugincompass.checks.suggesting.writing import with_later_dates, with_own_names, written
from plugincompass.findings import types
from plugincompass.models.scenario import Scenario
from plugincompass.run.attempt import Attempt
from plugincompass.run.side_site import SideSite, side_site

# Then each part of the date and the time is another.
_EARLIER = timedelta(days=401, hours=5, minutes=17)
_MOST_DRAFTS = 4
_MOST_TRIALS = 6
_PASSES_IN_A_ROW = 2
_ANSWERS_FREELY = ("endpoint", "admin_page", "ajax", "form", "shortcode", "ability")


@dataclass
class _Draft:
    """One scenario, with each time that it was played."""

    leg: int
    action: Action
    scenario: ScenarioData
    runs: list[StepRecord] = field(default_factory=list)


async def suggest(attempt: Attempt) -> list[ScenarioData]:
    context, plugin = attempt.context, attempt.plugin
    legs = await asyncio.to_thread(chosen_legs, attempt.auditor.site_map)
    can_move = "now" not in context.lane.lacks and not context.plan.request.site.now
    earlier = {"now": f"{datetime.now() - _EARLIER:%Y-%m-%d %H:%M}"} if can_move else {}

    @asynccontextmanager
    async def new_site(**options: Any) -> AsyncIterator[SideSite]:
        async with side_site(context, plugin, **options) as side:
            side.wait_in_browser_at_most(8000)
            yield side

    async with new_site(is_audited=True) as today, new_site(more_site=earlier) as other:
        writer = _Writer(today, other, lambda: new_site(warns_of_weakness=True))
        if reading := reading_command([today.first_steps[0], other.first_steps[0]], plugin):
            legs.insert(0, (Action("activation has stored this", "other", "", command(reading)),))
        for _ in range(_MOST_DRAFTS):
            scenarios, failing = await writer.proved(legs)
            if not failing:
                return scenarios
            legs = [leg for number, leg in enumerate(legs) if number not in failing]
    return scenarios


class _Writer:
    def __init__(
        self,
        today: SideSite,
        other: SideSite,
        fresh_site: Callable[[], AbstractAsyncContextManager[SideSite]],
    ) -> None:
        self._today, self._other, self._fresh_site = today, other, fresh_site
        self._plugin = today.session.plugin
        self._bare: dict[tuple[str, str], str] = {}

    async def proved(self, legs: Sequence[Journey]) -> tuple[list[ScenarioData], set[int]]:
        """Scenarios that pass, and the legs to leave out if there could be more without them."""
        drafts = [
            _Draft(number, action, scenario)
            for number, leg in enumerate(legs)
            for action, scenario in written(leg)
        ]
        drafts = await self._with_lasting_dates(drafts)
        await self._observe(drafts)
        if failing := {draft.leg for draft in drafts if not draft.runs[0].has_passed}:
            return [], failing
        for draft in (draft for draft in drafts if "wp_cli_command" not in draft.scenario):
            reading = reading_command(draft.runs, self._plugin)
            draft.scenario |= {"wp_cli_command": reading} if reading else {}
        await self._observe(drafts)
        return await self._tried(drafts)

    async def _with_lasting_dates(self, drafts: list[_Draft]) -> list[_Draft]:
        """Unless the plugin takes no day so far ahead."""
        later = [replace(draft, scenario=with_later_dates(draft.scenario)) for draft in drafts]
        if later == drafts:
            return drafts
        async with self._fresh_site() as fresh:
            plays = ((self._today, drafts), (fresh, later))
            soon, late = await asyncio.gather(*(_play(side, _observing(d)) for side, d in plays))
        is_alike = [step.stored.keys() for step in soon] == [step.stored.keys() for step in late]
        return later if is_alike else drafts

    async def _observe(self, drafts: list[_Draft]) -> None:
        plays = (_play(side, _observing(drafts)) for side in (self._today, self._other))
        for draft, first, other in zip(drafts, *await asyncio.gather(*plays), strict=True):
            draft.runs = [first, *[other] * _is_alike(first, other)]

    async def _tried(self, drafts: list[_Draft]) -> tuple[list[ScenarioData], set[int]]:
        """A run that fails has shown something else to vary, which the next version leaves out."""
        passes, kept, trial = 0, list[ScenarioData](), list[StepRecord]()
        for _ in range(_MOST_TRIALS):
            if not passes:
                drafts, scenarios = await self._with_assertions(drafts)
            # On the other sites the plugin started a while ago, which a page may show.
            async with self._fresh_site() as fresh:
                trial = await _play(fresh, scenarios)
            for draft, step in zip(drafts, trial, strict=True):
                draft.runs += [step] * _is_alike(draft.runs[0], step)
            passes = passes + 1 if all(step.has_passed for step in trial) else 0
            if passes == _PASSES_IN_A_ROW:
                weak = {f.step for f in fresh.session.log.findings if f.type is types.SCENARIO_WEAK}
                needed = _needed(drafts)
                return [
                    s for n, s in enumerate(scenarios) if s["name"] not in weak or n in needed
                ], set()
            if not passes and scenarios == kept:
                break
            kept = scenarios
        failed = [number for number, step in enumerate(trial) if not step.has_passed]
        return scenarios[: min(failed, default=None)], {drafts[number].leg for number in failed[:3]}

    async def _with_assertions(
        self, drafts: list[_Draft]
    ) -> tuple[list[_Draft], list[ScenarioData]]:
        """Without those that have nothing to expect, and that no later one needs."""
        markup, needed, found = Markup(Code(self._plugin)), _needed(drafts), []
        seen = set[str]()
        for number, draft in enumerate(drafts):
            if (sight := _sight(draft)) in seen and number not in needed:
                continue
            seen.add(sight)
            expected = await self._expected(draft, markup)
            if number in needed or expected or draft.runs[0].printed is not None:
                found.append((draft, _expecting(draft, expected)))
        return [draft for draft, _ in found], [*with_own_names([one for _, one in found])]

    async def _expected(self, draft: _Draft, markup: Markup) -> expecting.Expected:
        runs, page, action = Runs(draft.runs), draft.runs[0].page, draft.action
        is_refused = bool(page and page.status >= 400)
        found = expecting.of_effects(
            draft.scenario, runs, is_refusal=is_refused or action.check == "guards"
        )
        if page and page.status not in (200, 0):
            found["status_code"] = page.status
        if page and (as_json := expecting.of_json(runs)) is not None:
            found |= as_json
            # A reply may carry markup, which is too long to expect whole.
            found["contains"] = markup.worked_out(runs, (), action.label)
        elif page and page.is_html and "<" in page.text:
            is_own = action.kind in ("own page", "content") or "page=" in page.url
            without = await self._without_plugin(page.url, action.user)
            # WordPress words a refusal, unless the plugin's files have the words.
            is_own = (is_own or "/page-" in page.url) and not is_refused
            label, in_browser = action.label.removesuffix(" in a browser"), action.kind == "browser"
            found |= markup.of_page(runs, without, label, is_own=is_own, in_browser=in_browser)
        elif page and page.text.strip():
            found |= expecting.of_plain_text(runs)
        if draft.runs[0].printed:
            printed = expecting.of_printed(runs)
            found |= printed | {
                "contains": [*found.get("contains", []), *printed.get("contains", [])]
            }
        if page and page.is_login:
            found |= {"selector_count": {"#loginform": 1}}
        return {key: value for key, value in found.items() if value not in ("", [], {})}

    async def _without_plugin(self, url: str, user: str) -> list[str]:
        """Its own pages do not exist then, so another page shows what is around them."""
        site = self._today.session
        url = url.removeprefix(site.site.facts.url)
        usual = DASHBOARD.url if "/wp-admin/" in url else "/sample-page/"
        for key in ((url, user), (usual, user)):
            if key not in self._bare:
                async with self._today.replayer.site_after(()):
                    page = await Step(site, without_plugin=True).request(Request(key[0], user=user))
                self._bare[key] = page.text
        return [self._bare[url, user], self._bare[usual, user]]


def _observing(drafts: list[_Draft]) -> list[ScenarioData]:
    free = {"assertions": {"any_status": True}}
    return [d.scenario | (free if d.scenario["type"] in _ANSWERS_FREELY else {}) for d in drafts]


async def _play(side: SideSite, scenarios: list[ScenarioData]) -> list[StepRecord]:
    return await side.play([*map(Scenario.model_validate, scenarios)])


def _is_alike(one: StepRecord, other: StepRecord) -> bool:
    """Another answer altogether says nothing of which words vary."""
    statuses = {(step.page and step.page.status, step.exit_code) for step in (one, other)}
    return len(statuses) == 1 and not other.records.has_crash


def _needed(drafts: list[_Draft]) -> set[int]:
    """Those that store or capture something, or open the page of a form."""
    return {
        number
        for number, (draft, after) in enumerate(zip_longest(drafts, drafts[1:]))
        if "capture" in draft.scenario
        or draft.runs[0].stored
        or (after and after.scenario["type"] == "form" and not _names_page(after))
    }


def _names_page(draft: _Draft) -> bool:
    return bool({"url", "shortcode"} & draft.scenario.keys())


def _sight(draft: _Draft) -> str:
    """The same for two steps that ask the same and get the same."""
    asked = {key: value for key, value in draft.scenario.items() if key != "name"}
    runs = Runs(draft.runs)
    shown = runs.parts([[*chain(*lines_of(step, "").values())] for step in draft.runs])
    return json.dumps([asked, shown], sort_keys=True)


def _expecting(draft: _Draft, expected: expecting.Expected) -> ScenarioData:
    scenario, assertions = dict(draft.scenario), dict(expected or _least(draft))
    if assertions.get("status_code") in (401, 403) and draft.action.check != "guards":
        scenario["name"] += ", and is refused"
    if text := assertions.pop("expected_text", None):
        scenario["expected_text"] = text
    assertions |= expecting.of_quiet_php(Runs(draft.runs))
    return scenario | ({"assertions": assertions} if assertions else {})


def _least(draft: _Draft) -> expecting.Expected:
    page = draft.runs[0].page
    is_plain = draft.scenario["type"] in _ANSWERS_FREELY and page
    return (
        {"status_code": page.status}
        if page and is_plain
        else {}
        if page
        else {"wp_cli_success": True}
    )
