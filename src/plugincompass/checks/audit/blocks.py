"""The plugin's blocks, as the server renders them."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check
from plugincompass.checks.scenarios.shortcode import page_holding
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import ANONYMOUS


@check("blocks", "crash")
async def blocks(session: AuditSession) -> None:
    """Renders up to 12 blocks, each in a page of its own."""
    names = [block.name for block in session.survey.front.blocks if block.stands_alone]
    for name in session.at_most(12, names, "blocks"):
        content = f"<!-- wp:{name} /-->"
        request = page_holding(content, ANONYMOUS, [name])
        await session.visit_own_page(f"block {name}", request, evidence.bare_call(session.source))
        session.add_own_page(page_holding(content, ANONYMOUS, [], keep=True))
