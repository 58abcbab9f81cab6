"""What an update loses, and what it fails to add."""

from collections.abc import Iterator, Sequence

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.cron import run_events
from plugincompass.checks.lifecycle import activate, load_page
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import DASHBOARD, Request
from plugincompass.checks.site.retelling import command
from plugincompass.checks.site.session import SessionOptions, SiteSession
from plugincompass.checks.update.losses import lost_values
from plugincompass.checks.update.state import Stored, Update
from plugincompass.checks.update.using import screens_to_compare
from plugincompass.checks.usage.finding import find_screens
from plugincompass.checks.usage.touring import open_all
from plugincompass.findings.blame import first_origin
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.source import tree
from plugincompass.source.plugin_source import Spot

UPDATE_LACKS_COLUMN = FindingType(
    "update_lacks_column",
    "compatibility",
    "error",
    "A fresh install has a table or a column that an updated site lacks.",
    "An update runs no activation hook. Keep a schema version in an option, compare it on "
    "plugins_loaded, and call dbDelta() when it differs.",
)


@check("update", "compatibility", needs=("previous release",), after=("screens",), seconds=60)
async def update(session: AuditSession) -> None:
    """Compares the updated site with a fresh install, and with what it held before the update."""
    done = session.audit.update
    assert done
    screens = screens_to_compare(session, await find_screens(session))
    # A migration may wait for the plugin's own screen, or for cron.
    await open_all(session, [screen for screen in screens if screen.is_own], " after the update")
    await run_events(session)
    views = await open_all(session, screens, " after the update")
    now, fresh = await session.call("stored", Stored), await _fresh_install(session, done)
    if not session.log.is_complete:
        return
    for fault in (*_lacking(session, now, fresh), *lost_values(session, done, views, now, fresh)):
        session.report(fault)


async def _fresh_install(session: AuditSession, done: Update) -> Stored:
    site = await done.open_fresh_site()
    options = SessionOptions(
        session.source,
        session.clock,
        session.secrets,
        keeps_behaviour=False,
        coverage=session.coverage,
    )
    fresh = SiteSession(site, options)
    fresh.log = session.log
    try:
        if await activate(fresh):
            await load_page(fresh, "Audit: dashboard of a fresh install", DASHBOARD)
            await load_page(fresh, "Audit: front page of a fresh install", Request("/"))
        return await fresh.call("stored", Stored)
    finally:
        await fresh.close()
        await site.close(None)


def _lacking(session: AuditSession, now: Stored, fresh: Stored) -> Iterator[Fault]:
    for table, columns in fresh.columns.items():
        has = {column.lower() for column in now.columns.get(table, ())}
        if not (lacking := [column for column in columns if column.lower() not in has]):
            continue
        what = f"the column {', '.join(lacking)} of {table}" if has else f"the table {table}"
        message = f"A fresh install has {what}, and a site that was updated does not."
        origin = first_origin(_creating(session, table, lacking))
        fault = Fault(
            UPDATE_LACKS_COLUMN, origin or session.blame.main_file, message, subject=table
        )
        if all(name.isidentifier() for name in (table, lacking[0])):
            query = f"wp db query 'SELECT t.{lacking[0]} FROM {{table_prefix}}{table} t'"
            fault.reproduce = [command(f"The updated site has {what}", query)]
        yield fault


def _creating(session: AuditSession, table: str, columns: Sequence[str]) -> list[Spot]:
    statements = [
        Spot(file, tree.statement_of(node))
        for words in ("CREATE TABLE", "create table")
        for file, node in session.source.nodes_holding(words)
    ]
    found = [spot for spot in statements if columns[0] in tree.text(spot.node)]
    return sorted(found, key=lambda spot: table not in tree.text(spot.node))
