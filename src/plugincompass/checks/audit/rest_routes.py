"""The plugin's REST routes."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.inventory import Route
from plugincompass.checks.registry import check
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, Request
from plugincompass.checks.url_patterns import sample_path


@check("rest-routes", "crash", seconds=30)
async def rest_routes(session: AuditSession) -> None:
    """Calls up to 20 routes that read and 20 that write: logged out, then as administrator if refused."""
    routes = [route for route in session.survey.rest.routes if route.exists]
    routes.sort(key=lambda route: "(" in route.hook)
    for verb, writes in (("read", False), ("write", True)):
        chosen = [route for route in routes if (route.method != "GET") == writes]
        for route in session.at_most(20, chosen, f"REST routes that {verb}"):
            await _call(session, route)


async def _call(session: AuditSession, route: Route) -> None:
    if not (path := sample_path(route.hook)):
        session.skip(f"REST route {route.hook}", "no URL could be guessed")
        return
    is_guess = route.method != "GET" or "(" in route.hook
    rule = (
        await session.probe_rule(route) if is_guess else evidence.bare_call(session.source, route)
    )
    for user in (ANONYMOUS, ADMINISTRATOR):
        request = await session.with_rest_nonce(Request(f"/wp-json{path}", route.method, user))
        page = await session.visit(f"REST {route.method} {path}", request, rule)
        # What visitors may call needs no second try, nor does what hangs.
        if not page or page.status not in (401, 403):
            break
