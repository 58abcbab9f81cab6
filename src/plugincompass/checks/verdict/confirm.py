"""An error needs a control that isolates its cause, and a short journey that fails again."""

import json
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from itertools import islice

from plugincompass.checks.actions.action import (
    Basis,
    Journey,
    joined,
    key_of_journey,
    legs_of,
    site_of,
    to_scenarios,
)
from plugincompass.checks.actions.replay import Replayer
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.rule import Judge, Suspicion
from plugincompass.findings.fault import Fault
from plugincompass.findings.policy import Doubt

Again = Callable[[Journey], Awaitable[Suspicion | None]]
# By a finding's code, the conditions to try first. Each try starts the plugin anew.
_LIKELY_CAUSES = {
    "sql_missing_table": "table_prefix subsite",
    "address_misbuilt": "subfolder permalinks",
    "js_exception": "theme",
}


class SharedReplays:
    """The suspicions of one trace mostly need the same journeys, so each is played once for all."""

    def __init__(self, replayer: Replayer) -> None:
        self._replayer = replayer
        self._traces: dict[tuple[str, ...], Trace] = {}

    async def replay(self, journey: Journey, *, from_start: bool = False) -> Trace:
        """With `from_start` it is to show that a fault repeats, so it is always played."""
        if from_start:
            return await self._replayer.replay(journey, from_start=True)
        if (key := key_of_journey(journey)) not in self._traces:
            self._traces[key] = await self._replayer.replay(journey)
        return self._traces[key].retraced(journey)


async def confirm(
    replayer: SharedReplays, judge: Judge, suspicion: Suspicion, trace: Trace
) -> tuple[Fault, Journey]:
    """The fault with the doubt that remains, and the journey that shows it."""

    async def again(journey: Journey, from_start: bool = False) -> Suspicion | None:
        other = await replayer.replay(journey, from_start=from_start)
        is_done = not any(one.obstacle for one in other.history)
        found = judge(other) if is_done else ()
        if journey[0].site is not None:
            return next((s for s in found if s.fault.is_like(suspicion.fault)), None)
        return next((s for s in found if s.key == suspicion.key), None)

    journey = trace.journey
    if journey[0].site:
        journey, suspicion = await _on_simpler_site(journey, suspicion, again)
    # What was made up on the way may have no part in it, so a doubt about that is no reason to stop.
    is_after_a_guess = any(action.basis is Basis.GUESSED for action in journey[:-1])
    if suspicion.fault.level == "error" or (
        is_after_a_guess and suspicion.fault.doubt is Doubt.GUESSED_INPUT
    ):
        journey, suspicion = await _shortened(journey, suspicion, again)
    fault = await controlled(suspicion, replayer.replay)
    if fault.level == "error" and not await again(journey, from_start=True):
        fault.doubt = Doubt.NOT_REPEATED
    # WordPress tripped over what it was given, so the stack holds none of the plugin's lines.
    callback = None if journey[-1].may_add_fields else journey[-1].callback
    if fault.is_plugins and not fault.origin.file and callback and callback.own:
        fault.origin = trace.blame.of_callback(callback)
        fault.message += f", in the {journey[-1].label}"
    fault.site = site_of(journey)
    fault.step = f"Audit: {journey[-1].name}"
    fault.reproduce = to_scenarios((*journey[:-1], journey[-1].with_keys(**suspicion.proof)))
    return fault, journey


async def controlled(suspicion: Suspicion, play: Callable[[Journey], Awaitable[Trace]]) -> Fault:
    for control in suspicion.controls:
        if doubt := control.doubt_from(await play(control.journey)):
            return replace(suspicion.fault, doubt=doubt)
    return replace(suspicion.fault)


async def _on_simpler_site(
    journey: Journey, suspicion: Suspicion, again: Again
) -> tuple[Journey, Suspicion]:
    """With the one condition that causes it, if one does by itself."""
    site, (start, *rest) = site_of(journey), journey
    likely = _LIKELY_CAUSES.get(suspicion.fault.type.code, "").split()
    keys = [key for key in site if key != "multisite"]
    for key in sorted(keys, key=lambda key: key not in likely) if len(keys) > 1 else ():
        alone = {k: v for k, v in site.items() if k == key or (k, key) == ("multisite", "subsite")}
        if found := await again(simpler := (replace(start, site=alone), *rest)):
            return simpler, found
    return journey, suspicion


async def _shortened(
    whole: Journey, suspicion: Suspicion, replay: Again
) -> tuple[Journey, Suspicion]:
    """A journey keeps its kind of site."""
    start = whole[: whole[0].site is not None and len(whole) > 1]
    journey, suspicion = await _with_fewer_legs(
        whole[len(start) :], suspicion, lambda rest: replay((*start, *rest))
    )
    return (*start, *journey), suspicion


async def _with_fewer_legs(
    journey: Journey, suspicion: Suspicion, again: Again
) -> tuple[Journey, Suspicion]:
    legs = legs_of(journey)
    earlier, last = legs[: -suspicion.legs], joined(legs[-suspicion.legs :])
    # Mostly it needs none of the earlier legs, or one. Else they are left out in turn.
    # A page in a browser is too slow to try more than the first of those.
    is_slow = journey[-1].kind == "browser"
    for kept in islice(_few_of(earlier), 1 if is_slow else None):
        if _is_whole(shorter := (*joined(kept), *last), journey) and (
            found := await again(shorter)
        ):
            return shorter, found
    for leg in earlier[::-1] if len(earlier) > 2 and not is_slow else ():
        kept = [other for other in earlier if other is not leg]
        if _is_whole(shorter := (*joined(kept), *last), journey) and (
            found := await again(shorter)
        ):
            earlier, journey, suspicion = kept, shorter, found
    return journey, suspicion


def _few_of(legs: list[Journey]) -> Iterator[list[Journey]]:
    yield from [[]] * bool(legs)
    yield from ([leg] for leg in legs[::-1] if len(legs) > 1)


def _is_whole(shorter: Journey, journey: Journey) -> bool:
    """Whether it still captures each value that it uses."""
    written = json.dumps([action.scenario for action in shorter])
    return not any(f"{{{name}}}" in written for name in _captured(journey) - _captured(shorter))


def _captured(journey: Journey) -> set[str]:
    names = {
        name for action in journey for name in (*action.scenario.get("capture", ()), *action.takes)
    }
    return names | {"order_id" for action in journey if action.scenario["type"] == "checkout"}
