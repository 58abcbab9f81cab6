"""The plugin's abilities, with input from their schema."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from plugincompass.checks.actions.action import ANY_ANSWER, Action, scenario
from plugincompass.checks.explore.plans import Steps, offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.explore.values import (
    Values,
    trust_by_key,
    value_for_schema,
    variations,
    with_edges,
)
from plugincompass.checks.inventory import Ability
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS
from plugincompass.source.dependence import Trust

_MOST_VARIATIONS = 5


@check("abilities", "crash")
@offering("calls")
def abilities(state: State, site: SiteMap) -> Iterator[Steps]:
    """Runs each ability with valid input: logged out, then as administrator if refused."""
    for ability in state.survey.rest.abilities:
        if state.is_fresh or site.has_more_to_reach(ability):
            yield _runs(ability, state)


def _runs(ability: Ability, state: State) -> Steps:
    user = ANONYMOUS
    for detail, given, values in _inputs(ability):
        for _ in range(2):
            action = _action(ability, user, given, values, detail)
            status = (yield state.then(action)).trace.page.status
            if status not in (401, 403) or user == ADMINISTRATOR:
                break
            user = ADMINISTRATOR


def _inputs(ability: Ability) -> Iterator[tuple[str, Any, Values]]:
    """Each with the end of its step's name, and the values that it is made of."""
    schema = ability.input
    if not isinstance(properties := schema.get("properties"), dict):
        whole = {"input": value_for_schema("input", schema)} if schema else {}
        yield "", whole["input"].sent if whole else None, whole
        return
    schemas = {name: one for name, one in properties.items() if isinstance(one, dict)}
    values = {
        name: with_edges(name, value_for_schema(name, one), one) for name, one in schemas.items()
    }
    listed = required if isinstance(required := schema.get("required"), list) else []
    least = {n: v for n, v in values.items() if n in listed or schemas[n].get("required") is True}
    tries = [("", values), (" with only what it requires", least)]
    for detail, some in (*tries, *islice(variations(values), _MOST_VARIATIONS)):
        yield detail, {name: value.sent for name, value in some.items()}, some


def _action(ability: Ability, user: str, given: Any, values: Values, detail: str) -> Action:
    trust = trust_by_key(values)
    return Action(
        f"ability {ability.hook}",
        "call",
        "abilities",
        scenario("ability", user, ability=ability.hook, input=given, assertions=ANY_ANSWER),
        callback=ability,
        trust=trust,
        other_trust=min(trust.values(), default=Trust.DECLARED),
        detail=detail,
    )
