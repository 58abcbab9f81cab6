"""The steps that every run takes: activate the plugin, then see that the site still stands."""

from collections.abc import Sequence
from typing import Literal
from urllib.parse import quote, urlencode

from plugincompass.checks.html import visible_text
from plugincompass.checks.pages import judge_page, stopped_at
from plugincompass.checks.site.replies import Nonces
from plugincompass.checks.site.request import ADMINISTRATOR, DASHBOARD, Page, Request
from plugincompass.checks.site.retelling import command
from plugincompass.checks.site.session import SiteSession
from plugincompass.checks.site.step import Step
from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.records import Activated

Switch = Literal["activate", "deactivate"]


async def switch_plugin(step: Step, action: Switch, basename: str | None = None) -> Page:
    """Follow the Activate or Deactivate link of the Plugins screen."""
    session = step.session
    basename = basename or session.plugin.basename
    nonce = (await session.login(ADMINISTRATOR)).nonces[f"{action}-plugin_{basename}"]
    query = urlencode({"action": action, "plugin": basename, "_wpnonce": nonce}, quote_via=quote)
    network = "network/" if await _is_network_wide(session, action, basename) else ""
    page = await step.request(
        Request(f"/wp-admin/{network}plugins.php?{query}", user=ADMINISTRATOR, follow=False)
    )
    # Doing that again would load the plugin, so the dashboard shows how the site is without it.
    step.actions[-1] = DASHBOARD
    return page


async def _is_network_wide(session: SiteSession, action: Switch, basename: str) -> bool:
    if not session.site.facts.multisite:
        return False
    is_site_level = basename == session.plugin.basename and "Network" not in session.plugin.headers
    if action == "activate" and is_site_level:
        return False
    return any(
        plugin.network_only if action == "activate" else plugin.network_active
        for plugin in await session.list_plugins()
        if plugin.file == basename
    )


async def activate(session: SiteSession) -> bool:
    basename = session.plugin.basename
    async with session.step("Plugin activates", "activation", cpu_share=1) as step:
        step.result.command = f"GET /wp-admin/plugins.php?action=activate&plugin={basename}"
        step.told_as = (command("The plugin is active", "wp plugin is-active {plugin_slug}"),)
        page = await switch_plugin(step, "activate")
        step.show(page)
        records = await step.records()
        done = [record for record in records.of(Activated) if record.plugin == basename]
        if done:
            step.result.output = "Plugin activated."
            _warn_of_output(step, done[0])
        elif not await step.breakage():
            said = visible_text(page.text)[:400] or f"HTTP {page.status}"
            message = f"WordPress did not activate the plugin: {said}"
            origin = stopped_at(step, records)
            step.report(Fault(types.ACTIVATION_FAILED, origin, message, reproduce=step.told_as))
    return bool(done)


def _warn_of_output(step: Step, activation: Activated) -> None:
    if activation.length:
        blame = step.session.blame
        own = [callback for callback in activation.callbacks if callback.own]
        message = (
            f"The plugin generated {activation.length} characters of unexpected output during "
            f"activation: {activation.message!r}"
        )
        origin = blame.of_callback(own[0]) if own else blame.main_file
        step.report(Fault(types.ACTIVATION_OUTPUT, origin, message))


async def load_page(
    session: SiteSession, name: str, request: Request, nonce_actions: Sequence[str] = ()
) -> None:
    """The page also makes the nonces that later steps need, which saves each of them a request."""
    async with session.step(name, "page") as step:
        step.result.command = f"GET {request.url}"
        login = await session.login(request.user)
        with_nonces = request.with_call("nonces", actions=nonce_actions, goes_on=True)
        page = await step.request(with_nonces if nonce_actions else request)
        if made := page.reply(Nonces):
            login.plugin_nonces = dict(zip(nonce_actions, made.nonces, strict=True))
        step.show(page)
        await judge_page(step, request, page)
        if not step.result.failures and not await step.breakage():
            step.result.output = ""
