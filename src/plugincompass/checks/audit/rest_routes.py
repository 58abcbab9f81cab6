"""The plugin's REST routes."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.rest import call_routes
from plugincompass.checks.registry import check


@check("rest-routes", "crash", seconds=40)
async def rest_routes(session: AuditSession) -> None:
    """Calls each method of the REST routes with valid input: logged out, then as administrator if refused."""
    await call_routes(session)
