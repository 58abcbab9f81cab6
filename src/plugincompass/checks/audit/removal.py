"""The end of a plugin's life: deactivation, activation under WP-CLI, and uninstall."""

import shlex

from plugincompass.checks.audit.auditor import Auditor
from plugincompass.checks.bench import Step
from plugincompass.checks.client import ADMINISTRATOR, Visit
from plugincompass.checks.lifecycle import switch_plugin
from plugincompass.checks.scenarios.requests import AJAX_URL
from plugincompass.checks.traffic import probe_call
from plugincompass.findings.records import of_kind

State = dict[str, list[str]]
_NOT_THE_PLUGINS = ("_transient_", "_site_transient_", "uninstall_plugins", "rewrite_rules")


async def site_state(auditor: Auditor) -> State:
    options = [
        name for name in sorted(auditor.added_options) if not name.startswith(_NOT_THE_PLUGINS)
    ]
    return await auditor.bench.traffic().ask("state", options=options)


async def audit_removal(auditor: Auditor, before: State) -> None:
    plugin = auditor.bench.plugin

    async def deactivate(step: Step) -> bool:
        await switch_plugin(step, "deactivate", plugin.basename)
        return not of_kind(await step.records(), "fatal", "hang")

    async def activate_from_cli(step: Step) -> None:
        # It works from wp-admin, so what only WP-CLI meets is a warning.
        step.is_binding = False
        await step.command(f"wp plugin activate {shlex.quote(plugin.slug)}")
        for finding in await step.breakage():
            finding.message = f"Under `wp plugin activate`: {finding.message}"
        await switch_plugin(auditor.bench.traffic(), "deactivate", plugin.basename)

    async def uninstall(step: Step) -> bool:
        page = await step.visit(
            probe_call("uninstall", Visit(f"{AJAX_URL}?action=-", user=ADMINISTRATOR))
        )
        return bool(await step.replies(page))

    if not await auditor.exercise("deactivation", deactivate, cpu_share=1):
        auditor.report.skipped.append("activation under WP-CLI, uninstall: it was not deactivated")
        return
    await auditor.exercise("activation under WP-CLI", activate_from_cli, cpu_share=1)
    if await auditor.exercise("uninstall", uninstall, cpu_share=1) is not None:
        after = await site_state(auditor)
        auditor.report.leftovers = [
            f"{kind} {name}"
            for kind, names in after.items()
            for name in names
            if name not in before[kind] and not str(name).startswith(("wp_", "do_pings"))
        ][:200]
