"""The plugin's blocks and scripts in the block editor."""

import re
from typing import TYPE_CHECKING
from urllib.parse import quote

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.inventory import Block
from plugincompass.checks.registry import NEEDS
from plugincompass.findings.block_errors import EDITOR_UNTESTED
from plugincompass.findings.fault import Fault, Origin
from plugincompass.source.plugin_source import is_own_code

if TYPE_CHECKING:
    from plugincompass.checks.browser.editor_findings import EditorJudge

_FOR_THE_EDITOR = re.compile(
    rb"register(BlockType|BlockVariation|BlockStyle|FormatType)\b|editor\.Block(Edit|ListBlock)"
    rb"|Plugin(Sidebar|DocumentSettingPanel|PostStatusInfo)"
)


@inspection("block-editor", "crash", "before scripts")
async def block_editor(session: AuditSession) -> None:
    """Inserts, fills in and saves each block in the editor, and reports editor scripts that throw.
    Without a browser it only says that they went untested."""
    survey = session.survey
    blocks = {block.name: block for view in survey.views for block in view.blocks}
    script = _editor_script(session)
    is_hooked = "enqueue_block_editor_assets" in survey.hooks
    has_scripts = any(name.endswith(".js") for name in session.plugin.files)
    if not (script or (is_hooked and has_scripts) or any(b.has_script for b in blocks.values())):
        return
    if session.audit.browser and session.audit.site_map.is_too_large:
        session.leave_untried("the block editor", "the audit's budget was spent")
    elif session.audit.browser:
        await _tour(session, blocks)
    else:
        session.audit.site_map.report.not_run.append(f"block-editor: it needs {NEEDS['browser']}")
        message = "The plugin's scripts for the block editor went untested: that needs a browser."
        session.report(Fault(EDITOR_UNTESTED, Origin("request", script), message))


def _editor_script(session: AuditSession) -> str | None:
    files = session.plugin.files
    scripts = (name for name in files if name.endswith(".js") and is_own_code(name))
    return next((name for name in scripts if _FOR_THE_EDITOR.search(files[name])), None)


async def _tour(session: AuditSession, blocks: dict[str, Block]) -> None:
    from plugincompass.checks.browser import missing_blocks
    from plugincompass.checks.browser.editor import NEW_POST
    from plugincompass.checks.inspections.in_browser.block_tour import BlockTour

    # One with no script is only rendered, as blocks that were retired are.
    missing = [
        name
        for name, block in blocks.items()
        if block.is_offered
        and (block.has_script or missing_blocks.script_registering(session.plugin, name))
    ]
    own_types = [t.name for t in session.survey.front.post_types if t.has_screen and t.in_rest]
    tour, first = BlockTour(session, NEW_POST, blocks), None
    # A block or a panel may be meant for one post type, so others follow while some are unreached.
    for kind in ("post", *own_types[:2], "page"):
        tour.url = NEW_POST if kind == "post" else f"{NEW_POST}?post_type={quote(kind)}"
        judge = await session.exercise(f"the block editor for a {kind}", tour.run)
        if judge:
            first = first or judge
            missing = [name for name in missing if name not in judge.editor.contents.registered]
        has_cause = first and (first.thrown_at_load or missing_blocks.refused_blocks(first))
        is_unreached = missing or {*tour.not_offered} - tour.tried or not first
        may_have_panels = kind == "post" and own_types and not tour.tried
        if has_cause or not (is_unreached or may_have_panels):
            break
    for name in sorted({*tour.not_offered} - tour.tried):
        session.skip(f"block {name} in the editor", "the editor does not offer it in a post")
    if first:
        _report_missing(session, first, missing)


def _report_missing(session: AuditSession, judge: "EditorJudge", missing: list[str]) -> None:
    from plugincompass.checks.browser import missing_blocks
    from plugincompass.checks.browser.scripts import report_with_picture

    refused, declared = missing_blocks.refused_blocks(judge), judge.editor.contents.declared
    on_dashboard = {block.name for block in session.survey.admin.blocks}
    for name in missing or refused:
        what = f"block {name} in the editor"
        if judge.thrown_at_load or judge.lacks_outside_script:
            session.skip(what, "a script failed before it was registered")
        elif name in on_dashboard and declared and f'"{name}"' not in declared:
            session.skip(what, "the plugin keeps it for other screens")
        elif name not in refused and missing_blocks.is_withheld(judge, name):
            session.skip(what, "its script does not register it on this screen")
        else:
            fault = missing_blocks.not_registered(judge, name)
            image, judge.picture = judge.picture, b""
            report_with_picture(judge.editor.tab, fault, image, [judge.scenario(name, {})])
