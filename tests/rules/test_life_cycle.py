"""The rules about what activation and an update leave behind."""

from plugincompass.checks.inventory import Rules
from plugincompass.checks.rules.reactivation_duplicates import (
    Contents,
    Reactivated,
    reactivation_duplicates,
)
from plugincompass.checks.rules.rewrite_rules import RulesListing, rewrite_rules
from plugincompass.checks.rules.update_losses import Stored, lacking_columns
from tests.judging.support import blame_for
from tests.rules.support import action, reply, trace, verdicts, write


async def test_an_unstored_rule_is_an_error_unless_one_of_the_plugins_screens_stores_it():
    listing = action("other", change=RulesListing(Rules(), ()))
    seen = trace(listing, reply(rules={"added": {"^a$": "index.php"}, "unstored": ["^a$"]}))
    assert await verdicts(rewrite_rules, seen, lambda _: seen) == [("rewrite_not_flushed", "error")]
    later = await verdicts(rewrite_rules, seen, lambda j: trace(j[-1], reply(rules={})))
    assert later == [("rewrite_not_flushed", "warning")]


async def test_a_second_copy_counts_unless_every_visit_makes_one():
    row, insert = {"name": "Inbox"}, write("", "Inbox", "insert", "folders")
    change = Reactivated(Contents(tables={"folders": [row]}), (action(),))
    seen = trace(action("other", change=change), insert, reply(tables={"folders": [row, row]}))
    found = await verdicts(reactivation_duplicates, seen, lambda j: trace(j[-1]))
    assert found == [("reactivation_duplicates", "warning")]
    assert await verdicts(reactivation_duplicates, seen, lambda j: trace(j[-1], insert)) == []


def test_an_updated_site_needs_each_column_of_a_fresh_one():
    fresh = Stored(columns={"rows": ["id", "size"]})
    (fault,) = lacking_columns(blame_for(), Stored(columns={"rows": ["ID"]}), fresh)
    assert "the column size of rows" in fault.message
    assert list(lacking_columns(blame_for(), fresh, fresh)) == []
