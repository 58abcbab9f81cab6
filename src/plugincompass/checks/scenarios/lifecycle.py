"""The steps that every run takes: activate the plugin, then see that the site still stands."""

from collections.abc import Sequence

from plugincompass.checks.actions.action import Action, Journey, command, opening, to_scenarios
from plugincompass.checks.actions.switching import switch_plugin
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.html import visible_text
from plugincompass.checks.rules.broken_inline_script import broken_inline_script
from plugincompass.checks.rules.core_page_failed import core_page_failed
from plugincompass.checks.rules.endings import stopped_at
from plugincompass.checks.site.judgement import breakage, faults_of, judged_step
from plugincompass.checks.site.replies import Nonces
from plugincompass.checks.site.request import DASHBOARD, Request
from plugincompass.checks.site.session import SiteSession
from plugincompass.checks.site.step import Step
from plugincompass.checks.verdict.confirm import controlled
from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import Activated, Fatal


async def activate(session: SiteSession) -> bool:
    basename = session.plugin.basename
    async with judged_step(session, "Plugin activates", "activation", cpu_share=1) as step:
        step.result.command = f"GET /wp-admin/plugins.php?action=activate&plugin={basename}"
        active = command("wp plugin is-active {plugin_slug}")
        step.scenarios = to_scenarios((Action("The plugin is active", "other", "", active),))
        page = await switch_plugin(step, "activate")
        step.show(page)
        records = await step.records()
        done = [record for record in records.of(Activated) if record.plugin == basename]
        if done:
            step.result.output = "Plugin activated."
            _warn_of_output(step, done[0])
        elif not await breakage(step):
            said = visible_text(page.text)[:400] or f"HTTP {page.status}"
            message = f"WordPress did not activate the plugin: {said}"
            origin = stopped_at(records, session.blame)
            step.report(Fault(types.ACTIVATION_FAILED, origin, message, reproduce=step.scenarios))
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
    async with judged_step(session, name, "page") as step:
        step.result.command = f"GET {request.url}"
        login = await session.login(request.user)
        with_nonces = request.with_call("nonces", actions=nonce_actions, goes_on=True)
        page = await step.request(with_nonces if nonce_actions else request)
        if made := page.reply(Nonces):
            login.plugin_nonces = dict(zip(nonce_actions, made.nonces, strict=True))
        step.show(page)
        # To wait for a hang twice could use up the run's time.
        is_hang = any(fault.type is types.HANG for fault in await faults_of(step))
        if request != DASHBOARD and page.records.of(Fatal) and not is_hang:
            step.doubt = await _doubt_after_dashboard(step, request)
        await _judge_page(step, opening(name, "core page", "", request.url, request.user))
        if not step.result.failures and not await breakage(step):
            step.result.output = ""


async def _doubt_after_dashboard(step: Step, request: Request) -> Doubt | None:
    """Whoever activates a plugin in wp-admin is sent on to another of its pages at once."""
    async with step.control(without_plugin=False) as control:
        await control.request(DASHBOARD)
        await control.request(request)
        return None if (await control.records()).has_crash else Doubt.ONLY_AT_FIRST


async def _judge_page(step: Step, action: Action) -> None:
    """By the audit's own rule, so that this holds with the audit off too."""
    session = step.session

    async def trace_of(done: Step, journey: Journey) -> Trace:
        records, faults = await done.records(), await faults_of(done)
        return Trace(
            journey[-1], None, session.blame, session.coverage, done.pages, records, faults
        )

    async def play(journey: Journey) -> Trace:
        request = Request(journey[-1].scenario["url"], user=journey[-1].user)
        async with step.control(without_plugin=journey[-1].without_plugin) as control:
            await control.request(request)
            return await trace_of(control, journey)

    step.scenarios = to_scenarios((action,))
    trace = await trace_of(step, (action,))
    for suspicion in (*core_page_failed(trace), *broken_inline_script(trace)):
        if (fault := await controlled(suspicion, play)).doubt is not Doubt.DISPROVED:
            fault.reproduce = to_scenarios((action.with_keys(**suspicion.proof),))
            step.report(fault)
