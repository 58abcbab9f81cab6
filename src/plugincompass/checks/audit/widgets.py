"""The plugin's widgets."""

import json

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check
from plugincompass.checks.scenarios.shortcode import page_holding
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import ANONYMOUS


@check("widgets", "crash")
async def widgets(session: AuditSession) -> None:
    """Renders up to 8 widgets, each in a page of its own."""
    for name in session.at_most(8, session.survey.front.widgets, "widgets"):
        content = f"<!-- wp:legacy-widget {json.dumps({'idBase': name})} /-->"
        request = page_holding(content, ANONYMOUS, [])
        await session.visit(f"widget {name}", request, evidence.probe(session.source))
