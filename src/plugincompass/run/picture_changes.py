"""The plugin's own screens in both versions, as pictures."""

import asyncio
import time
from collections.abc import Callable, Collection
from contextlib import AbstractAsyncContextManager, nullcontext

from plugincompass.checks.actions.action import Journey, key_of_journey
from plugincompass.checks.browser.screen_pictures import pictures_of
from plugincompass.checks.browser.screenshots import ScreenshotStore
from plugincompass.checks.comparing.pictures import difference
from plugincompass.checks.comparing.screens import may_look_different, screens_in
from plugincompass.checks.explore.site_map import Visit
from plugincompass.checks.site.request import Request
from plugincompass.checks.site.step import Step
from plugincompass.models.result import Change
from plugincompass.run.attempt import Attempt
from plugincompass.run.side_site import SideSite

_MOST_SCREENS = 6
_MOST_ROUNDS = 3
# The old version's site and the new one's.
Sides = tuple[SideSite, SideSite]
# In each round, each side's pictures by their width.
Rounds = list[list[dict[str, bytes]]]


async def picture_changes(
    attempt: Attempt,
    visits: list[Visit],
    with_other_text: Collection[str],
    sides: Sides,
    further_sites: Callable[[], AbstractAsyncContextManager[Sides]],
) -> list[Change]:
    context, due = attempt.context, []
    for visit in screens_in(visits):
        new = attempt.auditor.traces.get(key_of_journey(visit.journey))
        new = new or await sides[1].replayer.replay(visit.journey)
        has_other_text = f"Audit: {visit.action.name}" in with_other_text
        if not new.obstacle and (has_other_text or may_look_different(visit.trace, new)):
            due.append(visit)
    if due and sides[0].browser:
        began = time.monotonic()
        await sides[0].browser.launcher.obtain(context.emit)
        context.clock.give_back(time.monotonic() - began)
    store = ScreenshotStore(context.folder.screenshots_dir(context.settings))
    too_many = f"over the limit of {_MOST_SCREENS} screens to compare"
    left_out = dict.fromkeys(due[_MOST_SCREENS:], too_many)
    rounds = {visit: Rounds() for visit in due[:_MOST_SCREENS]}
    marked: dict[Visit, dict[str, bytes]] = {}
    for number in range(_MOST_ROUNDS):
        if not (differing := [visit for visit in rounds if marked.get(visit, True)]):
            break
        # The noise may lie in the site, such as its address, or in the state that a screen shows.
        async with further_sites() if number else nullcontext(sides) as sites:
            for visit in differing:
                taken = await asyncio.gather(*(_pictures(side, visit.journey) for side in sites))
                rounds[visit].append(taken)
                marked[visit] = (
                    await asyncio.to_thread(_marked, rounds[visit]) if all(taken) else {}
                )
                left_out |= {} if all(taken) else {visit: "they could not be taken"}
    if audit := attempt.result.audit:
        audit.skipped += [f"pictures of the {v.action.label}: {why}" for v, why in left_out.items()]
    return [c for visit in rounds for c in _changes_in(visit, rounds[visit], marked[visit], store)]


def _changes_in(
    visit: Visit, rounds: Rounds, marked: dict[str, bytes], store: ScreenshotStore
) -> list[Change]:
    changes = []
    for width, picture in marked.items():
        step = f"Audit: {visit.action.name}, at {width} width"
        shots = (rounds[0][0][width], rounds[0][1][width], picture)
        before, after, red = (
            store.keep(f"{role} {width} {visit.action.label}", shot)
            for role, shot in zip(("before", "after", "difference"), shots, strict=True)
        )
        changes.append(
            Change(step=step, kind="picture", before=before, after=after, difference=red)
        )
    return changes


def _marked(rounds: Rounds) -> dict[str, bytes]:
    found = {
        width: difference(*([pair[side][width] for pair in rounds] for side in (0, 1)))
        for width in rounds[0][0]
    }
    return {width: picture for width, picture in found.items() if picture}


async def _pictures(side: SideSite, journey: Journey) -> dict[str, bytes]:
    assert side.browser
    if (trace := await side.replayer.replay(journey)).obstacle:
        return {}
    async with side.replayer.site_after(journey) as session:
        page = Request(trace.page.url, user=journey[-1].user)
        return await pictures_of(side.browser, Step(session), page)
