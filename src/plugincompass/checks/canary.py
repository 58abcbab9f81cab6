"""Proves a host with a real site and a plugin that is known to work."""

import json
from typing import Any

from plugincompass.checks.scenarios.lifecycle import activate
from plugincompass.checks.site.clock import Clock
from plugincompass.checks.site.request import (
    DASHBOARD,
    Request,
)
from plugincompass.checks.site.session import (
    SessionOptions,
    SiteSession,
)
from plugincompass.checks.site.step import Step
from plugincompass.checks.template import recipe_for
from plugincompass.hosts.base import Lane
from plugincompass.models.problems import HostError
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.plugin_source import PluginSource

_CANARY = Bundle(
    slug="canary",
    main_file="canary.php",
    headers={"Plugin Name": "Canary"},
    files={"canary.php": b"<?php\n/* Plugin Name: Canary */\n", "canary.css": b"/* canary */"},
)
_LOOPBACK = """wp eval 'echo wp_remote_retrieve_response_code(wp_remote_get(home_url("/")));'"""


async def prove_routing(lane: Lane) -> dict[str, Any]:
    """Raises what does not work. Gives what the web server says of itself, on an SSH host."""
    recipe = recipe_for()
    await lane.prepare(recipe)
    site = await lane.open_site(recipe, {"plugin": _CANARY.basename}, _CANARY)
    session = SiteSession(site, SessionOptions(PluginSource(_CANARY), Clock(300, 60)))
    try:
        step = Step(session)
        _require(await activate(session), "activate a plugin")
        stylesheet = Request(f"{site.facts.content_url}/plugins/canary/canary.css")
        for request in (Request("/"), Request("/hello-world/"), DASHBOARD, stylesheet):
            page = await step.request(request)
            is_ours = page.request_id or "canary" in page.text
            _require(
                page.status == 200 and bool(is_ours), f"serve {request.url.split('/files-')[0]}"
            )
        _require((await step.command(_LOOPBACK)).stdout == "200", "reach itself from the host")
        told = await step.request(Request("/", headers={"X-PluginCompass-Errand": "inspect"}))
        return {} if told.request_id else dict(json.loads(told.text))
    finally:
        await session.close()
        await site.close(None)


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise HostError(
            "web_routing",
            f"A test site could not {what}.",
            "Check the web server's rewrite rules, which `plugincompass host setup` gives, and "
            "that the host can resolve its own name.",
        )
