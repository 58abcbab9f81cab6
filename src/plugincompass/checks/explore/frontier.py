"""What is offered and untried, and the budget for it.

Work is counted, never timed, and is taken in in the order in which it was started. So a busy
machine tries the same journeys as an idle one.
"""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace

from plugincompass.checks.actions.action import Journey, key_of_journey
from plugincompass.checks.actions.replay import Replayer
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.explore.plans import Branching, Plan, Steps
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.findings.records import End

# Enough to keep four sites busy. It must not depend on how many there are.
_JOURNEYS_UNDER_WAY = 6
_MOST_HANGS = 3
# WordPress alone loads about this many for a page.
_FILES_IN_A_UNIT = 600
_UNITS_OF_A_BROWSER_PAGE = 10
# With this many of its own, judging a trace costs as much as making it.
_PHP_FILES_THAT_DOUBLE_THE_WORK = 2500


def work_of(trace: Trace) -> float:
    """A request is one unit, or more if it loads much more code than WordPress does."""
    requests = sum(max(1, end.files / _FILES_IN_A_UNIT) for end in trace.records.of(End))
    requests += _UNITS_OF_A_BROWSER_PAGE * bool(trace.uses) + len(trace.uses) / 2
    return max(1, requests) * (1 + len(trace.source.php_files) / _PHP_FILES_THAT_DOUBLE_THE_WORK)


@dataclass
class _Offer:
    state: State
    journey: Journey
    rest: Steps | Branching | None
    origin: Visit | None


class Frontier:
    def __init__(
        self,
        replayer: Replayer,
        site: SiteMap,
        is_wanted: Callable[[Journey], bool],
        take_in: Callable[[Visit], Awaitable[None]],
    ) -> None:
        self._replayer, self._site = replayer, site
        self._is_wanted, self._take_in = is_wanted, take_in
        # Checks take turns, so that a budget that ends has left none of them out.
        self._queues: dict[str, deque[_Offer]] = {}
        self._started: Counter[str] = Counter()
        self._tried: dict[object, Visit] = {}
        self._hangs, self._makes_up = 0, True
        self._played: dict[object, Visit] = {}
        self.budget = float("inf")

    def take_over_from(self, other: "Frontier") -> None:
        """What that one has played on the same sites is not played again."""
        self._played = dict(other._tried)

    def add(self, state: State, plans: Iterable[Plan], origin: Visit | None = None) -> None:
        for plan in plans:
            if isinstance(plan, tuple):
                self._queue(state, plan, None, origin)
            else:
                self._go_on(state, plan, None, origin)

    def _go_on(
        self, state: State, steps: Steps | Branching, sent: Visit | None, origin: Visit | None
    ) -> None:
        try:
            journey = steps.send(sent) if sent else next(steps)
        except StopIteration as end:
            self.add(state, end.value or (), origin)
        else:
            self._queue(state, journey, steps, origin)

    def _queue(
        self, state: State, journey: Journey, rest: Steps | Branching | None, origin: Visit | None
    ) -> None:
        if not self._is_wanted(journey) or (journey[-1].is_made_up and not self._makes_up):
            return None
        if known := self._tried.get(_key(journey)):
            return self._go_on(state, rest, known, known) if rest else None
        named = (*journey[:-1], replace(journey[-1], when=state.when))
        offer = _Offer(state, named, rest, origin)
        self._queues.setdefault(journey[-1].check, deque()).append(offer)
        return None

    def _next(self) -> _Offer:
        check = min(self._queues, key=self._started.__getitem__)
        self._started[check] += 1
        offer = self._queues[check].popleft()
        if not self._queues[check]:
            del self._queues[check]
        return offer

    async def drain(self) -> None:
        """Tries all that was added, and all that it leads to."""
        under_way: deque[tuple[_Offer, asyncio.Task[Trace]]] = deque()
        try:
            while True:
                while self._queues and len(under_way) < _JOURNEYS_UNDER_WAY and not self._obstacle:
                    offer = self._next()
                    under_way.append((offer, asyncio.create_task(self._play(offer.journey))))
                if not under_way:
                    break
                offer, playing = under_way[0]
                await self._absorb(offer, await playing)
                under_way.popleft()
        finally:
            for _, playing in under_way:
                playing.cancel()
            await asyncio.gather(*(task for _, task in under_way), return_exceptions=True)
        while self._queues:
            self._site.skip(self._next().journey[-1].name, self._obstacle, is_untried=True)

    async def _play(self, journey: Journey) -> Trace:
        known = self._played.pop(_key(journey), None)
        return known.trace.retraced(journey) if known else await self._replayer.replay(journey)

    @property
    def _obstacle(self) -> str:
        if self._hangs >= _MOST_HANGS:
            return "the plugin keeps hanging"
        return "the audit's budget was spent" if self.budget <= 0 else ""

    async def _absorb(self, offer: _Offer, trace: Trace) -> None:
        self.budget -= work_of(trace)
        if trace.action.is_made_up and (trace.has_hung or (trace.pages and not trace.page.status)):
            self._stop_making_up(trace)
        else:
            self._hangs += trace.has_hung
        visit = self._site.take_in(offer.state, trace, offer.origin)
        self._tried[_key(offer.journey)] = visit
        await self._take_in(visit)
        if offer.rest:
            self._go_on(offer.state, offer.rest, visit, visit)

    def _stop_making_up(self, trace: Trace) -> None:
        """The plugin may well wait for a real reply, and each such wait costs a step's whole time."""
        self._makes_up = False
        self._queues.clear()
        self._site.skip("further made-up input", f"the {trace.action.name} did not end")


def _key(journey: Journey) -> object:
    action = journey[-1]
    purpose = action.change.purpose if action.change else None
    return key_of_journey(journey), action.kind, purpose, action.may_add_fields, action.doubt
