"""The five ways to give the frontier work. Each is a function that yields plans.

A plan is a journey to try. Where the next step depends on what came of one, it is a generator that
yields a journey and is sent its visit. It may end by returning further plans, which then run side by
side. None of them touches a site.
"""

from collections.abc import Callable, Generator, Iterable
from typing import Literal, TypeVar

from plugincompass.checks.actions.action import Journey
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.registry import check
from plugincompass.models.result import Category

Steps = Generator[Journey, Visit, None]
Branching = Generator[Journey, Visit, Iterable[Steps]]
Plan = Journey | Steps | Branching
Offering = Callable[[State, SiteMap], Iterable[Plan]]
Offers = TypeVar("Offers", bound=Offering)
Sequel = Callable[[Visit, SiteMap], Iterable[Plan]]
# Calls come second, since they use the nonces and values that pages give out.
Turn = Literal["pages", "calls"]

OFFERINGS: list[tuple[Turn, Offering]] = []
FOLLOW_UPS: list[Sequel] = []
VARIATIONS: list[Sequel] = []
Trial = Callable[[SiteMap], Iterable[Plan]]
TRIALS: dict[str, Trial] = {}
GUESSES: dict[str, Trial] = {}


def offering(turn: Turn = "pages") -> Callable[[Offers], Offers]:
    """Declares what can be done in a state, going by what the plugin has registered."""

    def declare(function: Offers) -> Offers:
        OFFERINGS.append((turn, function))
        return function

    return declare


def follow_up(function: Sequel) -> Sequel:
    """Declares what can be done next, as soon as a journey has been tried."""
    FOLLOW_UPS.append(function)
    return function


def variation(function: Sequel) -> Sequel:
    """Declares how to replay a journey with one thing changed, once the plugin is explored."""
    VARIATIONS.append(function)
    return function


def trial(id: str, category: Category) -> Callable[[Trial], Trial]:
    """Declares a check that chooses among all journeys, and replays them under some condition."""
    return _declaring(TRIALS, id, category)


def guess(id: str, category: Category) -> Callable[[Trial], Trial]:
    """Declares one that makes input up. Each runs after all else, and limits its own work."""
    return _declaring(GUESSES, id, category)


def _declaring(trials: dict[str, Trial], id: str, category: Category) -> Callable[[Trial], Trial]:
    def declare(function: Trial) -> Trial:
        trials[id] = function
        return check(id, category, reads_pages=True)(function)

    return declare
