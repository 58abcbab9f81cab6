"""The plugin's post types and taxonomies."""

import re
from functools import partial
from urllib.parse import quote

from plugincompass.checks.audit_session import AuditSession, load
from plugincompass.checks.calls.samples import add_sample
from plugincompass.checks.inventory import ContentType
from plugincompass.checks.registry import check
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import ADMINISTRATOR, Request
from plugincompass.checks.site.retelling import scenario
from plugincompass.checks.site.step import Step


@check("content-types", "crash", seconds=30)
async def content_types(session: AuditSession) -> None:
    """Publishes and views one item of up to 8 post types and 8 taxonomies, and opens their screens."""
    front = session.survey.front
    for kind in session.at_most(8, front.post_types, "post types"):
        await _try(session, kind, "post type", "edit.php?post_type=", "post-new.php?post_type=")
    for kind in session.at_most(8, front.taxonomies, "taxonomies"):
        await _try(session, kind, "taxonomy", "edit-tags.php?taxonomy=")


async def _try(session: AuditSession, kind: ContentType, label: str, *screens: str) -> None:
    work = partial(_publish_and_view, kind.name, label == "taxonomy")
    # Where users cannot add one, each is made by the plugin, with details that ours would lack.
    if kind.is_viewable and (kind.has_screen or kind.in_rest):
        await session.exercise(f"{label} {kind.name}", work, evidence.bare_call(session.source))
    elif label == "post type" and kind.is_viewable:
        await session.exercise(f"{label} {kind.name}", work, await session.probe_rule())
    for screen in screens if kind.has_screen else ():
        url = f"/wp-admin/{screen}{quote(kind.name)}"
        await session.visit(url, Request(url, user=ADMINISTRATOR))


async def _publish_and_view(name: str, is_taxonomy: bool, step: Step) -> None:
    sample = await add_sample(step, "term" if is_taxonomy else "post", name)
    for url in sample.urls if sample else ():
        path = re.sub(r"(?<=[?&]p=)\d+", "{sample_id}", url)
        await load(step, Request(url).told_as(scenario(f"View the {name}", "endpoint", url=path)))
