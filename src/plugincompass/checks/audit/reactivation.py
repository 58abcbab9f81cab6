"""Switching the plugin off and on, as people do to find a conflict."""

import re
from collections import Counter
from collections.abc import Iterator

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.lifecycle import switch_plugin
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import DASHBOARD, Request
from plugincompass.checks.site.step import Step
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import ProbeData, Write

REACTIVATION_DUPLICATES = FindingType(
    "reactivation_duplicates",
    "behaviour",
    "warning",
    "Switching the plugin off and on adds a second copy of a page, post, term or row.",
    "Look for it before inserting it, for example by an id that is kept in an option.",
)
_VISITS = (DASHBOARD, Request("/"))
# A date with a time of day, or seconds since 1970.
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.+Z-]*|\b[12]\d{9}(\.\d+|\d{3})?\b")
_LOG_TABLE = re.compile(
    r"(^|[_-])((change|event|error)?log(s|ger|ging)?|history|audit|activit(y|ies)|journal|trail"
    r"|queue|jobs|actionscheduler)($|[_-])|activation",
    re.I,
)
_LOG_COLUMN = re.compile(r"^(event|action)(_?(type|name))?$|activat|install|^(log_)?level$", re.I)
_LOG_ENTRY = re.compile(r"(\b|_|de|re)(activat(ed?|ion)|installed|upgraded)\b", re.I)

Row = tuple[tuple[str, str], ...]


class Contents(ProbeData):
    tables: dict[str, list[dict[str, str]]]

    def count(self) -> Counter[tuple[str, Row]]:
        """Rows that differ only in when they were made are the same."""
        return Counter(
            (table, tuple((column, _MOMENT.sub("<time>", value)) for column, value in row.items()))
            for table, rows in self.tables.items()
            for row in rows
        )


@check("reactivation", "behaviour", seconds=30)
async def reactivation(session: AuditSession) -> None:
    """Switches the plugin off and on, and looks for pages, posts, terms and rows that doubled."""
    if session.observed.hangs:
        session.skip("reactivation", "the plugin hangs")
        return
    other_tables = session.audit.stored_before["table"]

    async def contents() -> Counter[tuple[str, Row]]:
        return (await session.call("contents", Contents, other_tables=other_tables)).count()

    before = await contents()
    inserts = await session.exercise("reactivation", _reactivate, cpu_share=1)
    if not inserts:
        return
    doubled = [key for key in await contents() - before if key in before and not _is_log(*key)]
    if doubled:
        # What every visit inserts, such as a count of views, is no work of the activation.
        again = await session.exercise("visits after reactivation", _visit)
        if again is not None:
            usual = {write.stack[0] for write in again}
            once = [write for write in inserts if write.stack[0] not in usual]
            for fault in _faults(session, doubled, once):
                session.report(fault)


async def _reactivate(step: Step) -> list[Write]:
    await switch_plugin(step, "deactivate")
    await switch_plugin(step, "activate")
    return await _visit(step)


async def _visit(step: Step) -> list[Write]:
    """Gives the step's inserts by the plugin, each with a stack of its one line that made it."""
    for request in _VISITS:
        if not (await step.records()).has_crash:
            await step.request(request)
    records, blame = await step.records(), step.session.blame
    # A query that is refused because its table or row is already there harms nobody.
    step.is_binding = records.has_crash
    inserts = []
    for write in records.of(Write):
        own = [frame for frame in write.stack if blame.of_frame(frame).source == "plugin"]
        if write.verb == "insert" and own:
            inserts.append(write.model_copy(update={"stack": own[:1]}))
    return inserts


def _is_log(table: str, row: Row) -> bool:
    """A log rightly gains the same entry with each activation."""
    if table in ("posts", "terms"):
        return bool(_LOG_TABLE.search(row[0][1]))
    if _LOG_TABLE.search(table):
        return True
    is_dated = any(value == "<time>" for _, value in row)
    return any(
        _LOG_ENTRY.search(value[:60]) or (is_dated and _LOG_COLUMN.search(column))
        for column, value in row
    )


def _faults(
    session: AuditSession, doubled: list[tuple[str, Row]], inserts: list[Write]
) -> Iterator[Fault]:
    for table, row in doubled:
        values = [value for _, value in row if value not in ("", "<time>")]
        if writes := [write for write in inserts if write.table == table]:
            write = max(writes, key=lambda w: sum(f"'{value}'" in w.query for value in values))
            if table in ("posts", "terms"):
                what = f'{row[0][1]} "{row[1][1]}"'
            else:
                what = f"copy of the row ({', '.join(values)[:120]}) to the table {table}"
            message = f"Switching the plugin off and on added another {what}."
            origin = session.blame.of_frame(write.stack[0])
            yield Fault(REACTIVATION_DUPLICATES, origin, message, subject=table)
