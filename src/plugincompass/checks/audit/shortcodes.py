"""The plugin's shortcodes."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check
from plugincompass.checks.scenarios.shortcode import page_holding
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS


@check("shortcodes", "crash", seconds=30)
async def shortcodes(session: AuditSession) -> None:
    """Renders up to 20 shortcodes, each in a page of its own, for a visitor and an administrator."""
    existing = [shortcode for shortcode in session.survey.front.shortcodes if shortcode.exists]
    for shortcode in session.at_most(20, existing, "shortcodes"):
        content, rule = f"[{shortcode.hook}]", evidence.bare_call(session.source, shortcode)
        for user in (ANONYMOUS, ADMINISTRATOR):
            request = page_holding(content, user, [shortcode.hook])
            await session.visit_own_page(f"shortcode {content}", request, rule)
        session.add_own_page(page_holding(content, ANONYMOUS, [], keep=True))
