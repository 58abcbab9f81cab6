"""What a member did to a row of their own is sent by another member."""

import re
from collections.abc import Iterator

from plugincompass.checks.actions.action import Journey, as_user, page_of
from plugincompass.checks.explore.plans import variation
from plugincompass.checks.explore.scripts import exploring
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.rules.anothers_row_changed import AsAnotherMember
from plugincompass.checks.site.request import second
from plugincompass.checks.variations.plain_requests import plain_request
from plugincompass.checks.variations.uses import is_use, subject_of
from plugincompass.findings.records import Write

_MEMBER = "subscriber"


@variation
def another_member(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    action, other = visit.action, second(_MEMBER)
    if not (is_use(visit) and action.user == _MEMBER):
        return
    made = {
        (write.table, write.id)
        for earlier in [*visit.trace.history][1:]
        for write in earlier.own_writes
        if write.id and earlier.action.user == _MEMBER and write.table != "usermeta"
    }
    writes = [
        write
        for write in visit.trace.own_writes
        if write.verb in ("update", "delete")
        and write.table not in ("users", "usermeta", "options")
        if any(_is_about(write, table, id) for table, id in made)
    ]
    plain = plain_request(visit)
    # A nonce that is made for one row is given to its owner alone.
    if (
        not writes
        or re.search(r"\d", plain.nonce_action or "")
        or not site.is_new("member", subject_of(action))
    ):
        return
    leg = visit.leg
    if action.exchange:
        page = next(one for one in visit.trace.history if one.action.kind != "call")
        leg = (*page_of(leg), exploring(Visit(page, visit.state)))
    offered = (*visit.journey[: -len(visit.leg)], *as_user(leg, other))
    nonce = {
        "nonce_action": plain.nonce_action,
        "nonce_field": plain.nonce_action and plain.nonce_field,
    }
    yield plain.sent(other, AsAnotherMember(writes, offered), "", **nonce)


def _is_about(write: Write, table: str, id: int) -> bool:
    """The row itself, or its parts in another table, which name it as entry_id names one of entries."""
    where = write.query.partition("WHERE")[2]
    if write.table == table:
        return str(id) in re.findall(r"\d+", where)
    names = re.findall(rf"([a-z]+)[a-z]_id\W+(?:IN\W+)?{id}\b", where, re.I)
    return table.rpartition("_")[2].startswith(tuple(names))
