"""The rules that compare a journey under a condition with the same one without it."""

from dataclasses import replace

import pytest

from plugincompass.checks.rules.race import Together, race
from tests.rules.support import action, trace, verdicts, write


def counted(user, values, **fields):
    """The trace of one request for each value, which writes it."""
    writes = [
        write("seats", value).model_copy(update={"request": f"request-{number}"})
        for number, value in enumerate(values)
    ]
    seen = trace(action("call", user=user, **fields), *writes)
    return replace(seen, pages=[*seen.pages] * len(values))


@pytest.mark.parametrize(
    ("user", "values", "levels"),
    [
        ("anonymous", [1, 1, 1], ["warning"]),
        ("administrator", [1, 1, 1], ["note"]),
        ("anonymous", [2, 1, 3], []),
    ],
)
async def test_requests_at_once_must_count_as_they_do_in_a_row(user, values, levels):
    together = counted(user, values, change=Together(counted(user, [1, 2, 3])))
    assert await verdicts(race, together) == [("race_condition", level) for level in levels]
