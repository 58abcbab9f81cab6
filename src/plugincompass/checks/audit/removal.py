"""The end of a plugin's life."""

import shlex

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.lifecycle import switch_plugin
from plugincompass.checks.registry import check
from plugincompass.checks.site.replies import Done, StoredNames
from plugincompass.checks.site.request import EMPTY_AJAX
from plugincompass.checks.site.retelling import command
from plugincompass.checks.site.step import Step

_NOT_THE_PLUGINS = ("_transient_", "_site_transient_", "uninstall_plugins", "rewrite_rules")


@check("removal", "crash", seconds=40)
async def removal(session: AuditSession) -> None:
    """Deactivates the plugin, activates it under WP-CLI, uninstalls it and lists what is left."""
    if not await session.exercise("deactivation", _deactivate, cpu_share=1):
        session.skip("activation under WP-CLI, uninstall", "it was not deactivated")
        return
    await session.exercise("activation under WP-CLI", _activate_from_cli, cpu_share=1)
    if await session.exercise("uninstall", _uninstall, cpu_share=1) is None:
        return
    options = [
        n for n in sorted(session.observed.added_options) if not n.startswith(_NOT_THE_PLUGINS)
    ]
    after = await session.call("state", StoredNames, options=options)
    session.audit.report.leftovers = [
        f"{kind} {name}"
        for kind, names in after.names.items()
        for name in names
        if name not in session.audit.stored_before[kind]
        and not name.startswith(("wp_", "do_pings"))
    ][:200]


async def _deactivate(step: Step) -> bool:
    step.told_as = (command("Deactivate", "wp plugin deactivate {plugin_slug}"),)
    await switch_plugin(step, "deactivate")
    return not (await step.records()).has_crash


async def _activate_from_cli(step: Step) -> None:
    # It works from wp-admin, so what only WP-CLI meets is a warning.
    step.is_binding = False
    await step.command(f"wp plugin activate {shlex.quote(step.session.plugin.slug)}")
    for fault in await step.breakage():
        fault.message = f"Under `wp plugin activate`: {fault.message}"
    await switch_plugin(step.session.unjudged(), "deactivate")


async def _uninstall(step: Step) -> bool:
    line = "wp plugin deactivate {plugin_slug} && wp plugin uninstall --skip-delete {plugin_slug}"
    step.told_as = (command("Uninstall", line),)
    return bool((await step.request(EMPTY_AJAX.with_call("uninstall"))).reply(Done))
