"""An error's journey is shortened and played again before it is reported."""

from plugincompass.checks.rules.crash import crash
from plugincompass.checks.verdict.confirm import SharedReplays, confirm
from tests.judging.support import fatal
from tests.rules.support import action, trace

CRASH = fatal("Uncaught Error: Call to undefined function boom()")
JOURNEY = tuple(action(url=f"/{name}") for name in "abcde")


class Site:
    """Its last page crashes once all of `needs` were opened."""

    def __init__(self, *needs, is_repeatable=True):
        self._needs, self._is_repeatable = set(needs), is_repeatable
        self.played = []

    async def replay(self, journey, from_start=False):
        self.played.append(from_start)
        seen = None
        for done in journey[:-1]:
            seen = trace(done, after=seen)
        crashes = self._needs <= {done.scenario["url"] for done in journey}
        crashes &= self._is_repeatable or not from_start
        return trace(journey[-1], *[CRASH] * crashes, after=seen)

    async def confirmed(self, replays=None):
        seen = await self.replay(JOURNEY)
        fault, _ = await confirm(replays or SharedReplays(self), crash, next(crash(seen)), seen)
        return fault.level, [step["url"] for step in fault.reproduce]


async def test_only_the_steps_that_the_fault_needs_remain():
    assert await Site().confirmed() == ("error", ["/e"])
    assert await Site("/b").confirmed() == ("error", ["/b", "/e"])
    assert await Site("/a", "/c").confirmed() == ("error", ["/a", "/c", "/e"])


async def test_a_fault_that_does_not_come_again_is_a_warning():
    assert await Site(is_repeatable=False).confirmed() == ("warning", ["/e"])


async def test_a_traces_second_suspicion_plays_only_what_shows_that_it_repeats():
    site = Site("/a", "/c")
    first = await site.confirmed(replays := SharedReplays(site))
    site.played.clear()
    assert await site.confirmed(replays) == first
    assert site.played == [False, True]
