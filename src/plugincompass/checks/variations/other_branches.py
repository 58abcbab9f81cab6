"""A request is sent again with what a branch needs that nothing has reached."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from plugincompass.checks.actions.action import key_of_journey
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.explore.deeper import saving_settings
from plugincompass.checks.explore.frontier import work_of
from plugincompass.checks.explore.needed_values import branches_taken, opener_of
from plugincompass.checks.explore.plans import Steps, guess
from plugincompass.checks.explore.script_requests import is_valid
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.rules.made_up import MadeUp
from plugincompass.checks.variations.replaying import changed, plain_visits
from plugincompass.checks.variations.steered_requests import Try, steered, with_documents
from plugincompass.source.branches import leaves
from plugincompass.source.markers import Markers
from plugincompass.source.steering import Way, ways_around, ways_into

_CHECK = "branches"
_MOST_WORK = 300
_SIDE_BY_SIDE = 4


@guess(_CHECK, "crash")
def other_branches(site: SiteMap) -> Iterator[Steps]:
    """Reads the conditions of code that has not run, and sends what they need, such as an invalid
    value, another parameter or JSON. Only a crash that no other input could prevent is an error."""
    if site.coverage.markers:
        search = _Search(site, site.coverage.markers)
        yield from (search.steps() for _ in range(_SIDE_BY_SIDE))


class _Search:
    def __init__(self, site: SiteMap, markers: Markers) -> None:
        self._site, self._markers, self._work_left = site, markers, float(_MOST_WORK)
        self._settings = [one for one in saving_settings(site) if one.action.form]
        keys = (key_of_journey(visit.journey) for visit in site.visits)
        self._played = {key[: end + 1] for key in keys for end in range(len(key))}
        # By a block, those directly in it. A file stands for the code outside any.
        self._inner = defaultdict[int | str, list[int]](list)
        for id in range(len(markers.blocks)):
            self._inner[self._around(id)].append(id)
        # Nobody has judged the crash of a forged or marked request.
        judged = (v.trace for v in site.visits if v.trace.is_sound or not v.action.change)
        self._reached = site.at_start.blocks.union(*(trace.blocks for trace in judged))
        answered = (v for v in site.visits if v.action.is_made_up and v.trace.is_sound)
        # One that got further has met more of the conditions.
        visits = sorted(
            [*plain_visits(site), *answered],
            key=lambda v: (bool(v.trace.own_writes), len(v.trace.blocks), -len(v.journey)),
        )
        # For each visit, the tries for one branch at a time. The last is the next.
        self._ahead = [self._tries_from(visit) for visit in visits]

    def _around(self, id: int) -> int | str:
        file, block = self._markers.blocks[id]
        return file if block.parent is None else self._markers.first_ids[file] + block.parent

    def steps(self) -> Steps:
        while self._ahead and self._work_left > 0:
            if (tries := next(self._ahead[-1], None)) is None:
                self._ahead.pop()
            for detail, journey in tries or ():
                if not all(is_valid(action.scenario) for action in journey):
                    continue
                visit = yield changed(journey, _CHECK, detail, change=MadeUp())
                self._work_left -= self._work_of(visit.trace)
                if visit.trace.blocks - self._reached:
                    self._reached |= visit.trace.blocks
                    self._ahead += [self._tries_from(visit)] * visit.trace.is_sound
                    break

    def _work_of(self, trace: Trace) -> float:
        """That of each step from the one that was changed."""
        steps = [
            *takewhile(lambda one: key_of_journey(one.journey) not in self._played, trace.history)
        ]
        self._played |= {key_of_journey(one.journey) for one in steps}
        return sum(map(work_of, steps))

    def _tries_from(self, visit: Visit) -> Iterator[list[Try]]:
        trace, ran = visit.trace, sorted(visit.trace.blocks)
        if not self._site.has_new(_CHECK, ((id, visit.action.label) for id in ran)):
            return
        yield from ([one] for one in with_documents(visit, self._site))
        for id, opener in branches_taken(trace):
            later = [one for one in self._inner[self._around(id)] if one > id]
            if later and self._reached.isdisjoint(later) and leaves(opener.parent):
                yield self._following(ways_around(opener), id, visit)
        places: list[int | str] = [*ran, *sorted({self._markers.blocks[id][0] for id in ran})]
        for id in (id for place in places for id in self._inner[place]):
            if id not in self._reached and (start := opener_of(id, trace)):
                yield self._following(ways_into(start), id, visit)

    def _following(self, ways: list[Way], id: int, visit: Visit) -> list[Try]:
        untried = (way for way in ways if not self._site.is_known(_CHECK, id, way, visit.is_admin))
        tries = ((way, steered(visit, way, self._settings)) for way in untried)
        return [
            one for way, one in tries if one and self._site.is_new(_CHECK, id, way, visit.is_admin)
        ]
