"""A crash is an error, unless a control shows that a value of ours caused it."""

from plugincompass.checks.actions.action import Basis
from plugincompass.checks.rules.crash import crash
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import SqlError
from plugincompass.source.dependence import Trust
from tests.judging.support import fatal, own
from tests.rules.support import action, trace, verdicts

DIVISION = fatal("Uncaught DivisionByZeroError: Division by zero")
UNDEFINED = fatal("Uncaught Error: Call to undefined function boom()")
OTHER_VALUES = ({"type": "endpoint", "url": "/?n=2"},)


async def test_a_crash_on_a_page_is_an_error():
    assert await verdicts(crash, trace(action(), DIVISION)) == [("php_fatal", "error")]


async def test_a_crash_that_other_values_cure_is_no_error():
    seen = trace(action("form", alternatives=OTHER_VALUES), DIVISION)
    assert await verdicts(crash, seen, lambda j: trace(j[-1])) == [("php_fatal", "warning")]
    assert await verdicts(crash, seen, lambda j: trace(j[-1], DIVISION)) == [("php_fatal", "error")]


async def test_a_crash_after_a_guess_is_a_note_unless_no_value_could_prevent_it():
    guess = trace(action("call", basis=Basis.GUESSED))
    assert await verdicts(crash, trace(action(), DIVISION, after=guess)) == [("php_fatal", "note")]
    certain = trace(action(), UNDEFINED, after=guess)
    assert await verdicts(crash, certain) == [("php_fatal", "error")]


async def test_a_crash_in_a_form_that_a_script_sends_is_a_warning():
    seen = trace(action("form", doubt=Doubt.SCRIPT_OWNS_IT), DIVISION)
    assert await verdicts(crash, seen) == [("php_fatal", "warning")]


async def test_a_foreign_key_that_refuses_an_id_of_ours_is_no_error():
    message = "Cannot add or update a child row: a foreign key constraint fails"
    refusal = SqlError(message=message, query="INSERT", silenced=False, sqlite=False, stack=[own()])
    made_up = action("call", trust={"item_id": Trust.DECLARED}, other_trust=Trust.DECLARED)
    assert await verdicts(crash, trace(made_up, refusal)) == [("sql_error", "note")]
    assert await verdicts(crash, trace(action("form"), refusal)) == [("sql_error", "error")]
