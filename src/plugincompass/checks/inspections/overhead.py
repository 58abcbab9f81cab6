"""What the plugin adds to a page's cost."""

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.site.request import Request
from plugincompass.checks.site.step import Step
from plugincompass.findings.records import End


@inspection("overhead", "performance")
async def overhead(session: AuditSession) -> None:
    """Measures the queries, time and memory that the plugin adds to the front page."""
    if session.audit.site_map.has_hung:
        session.skip("overhead", "the plugin hangs")
        return
    # The first request after a restore makes a query of ours.
    await session.list_plugins()
    ends = []
    for without_plugin in (True, False):
        step = Step(session, without_plugin=without_plugin)
        page = await step.request(Request("/", follow=False))
        ends += page.records.of(End)[-1:] if page.status == 200 else []
    if len(ends) == 2:
        bare, loaded = ends
        session.audit.site_map.report.overhead = {
            "queries": max(0, loaded.queries - bare.queries),
            "time_ms": max(0, round((loaded.cpu_seconds - bare.cpu_seconds) * 1000)),
            "memory_kb": max(0, round((loaded.memory - bare.memory) / 1024)),
        }
