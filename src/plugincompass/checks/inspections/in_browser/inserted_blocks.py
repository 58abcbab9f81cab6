"""Pages that hold a block as the editor saves it.

The audit's own page for a block holds only its name. The editor adds markup, inner blocks and
attributes such as an id, so a script that throws without those has no fault.
"""

import json

from plugincompass.checks.actions.shortcode import page_holding
from plugincompass.checks.explore.content import block_text
from plugincompass.checks.inspections.session import AuditSession
from plugincompass.checks.site.request import CALL_HEADER, Request


def as_inserted(session: AuditSession, request: Request) -> Request | None:
    """Other pages stay as they are. None if only the editor could write the block, and did not."""
    content = json.loads(request.body).get("content") if CALL_HEADER in request.headers else None
    for block in session.survey.front.blocks:
        if content != block_text(block.name, {}):
            continue
        if markup := session.audit.site_map.inserted_blocks.get(block.name):
            return page_holding(markup, request.user, [], keep=True)
        if block.has_script:
            session.skip(f"the scripts of the block {block.name}", "the editor did not insert it")
            return None
    return request
