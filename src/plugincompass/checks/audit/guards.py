"""Requests that change something, repeated without their nonce and by lower roles."""

from functools import partial

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.guards.raw_calls import raw_call
from plugincompass.checks.guards.replaying import Replayer
from plugincompass.checks.guards.trial import Trial
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ANONYMOUS
from plugincompass.checks.site.step import Step
from plugincompass.checks.uses import USING_CHECKS, Use, target_of


@check("guards", "security", after=USING_CHECKS, builds_on_them=True, seconds=30)
async def guards(session: AuditSession) -> None:
    """Repeats up to 30 requests that stored something: without their nonce, and as lower roles."""
    replayer = Replayer(session, await session.checkpoint("guards"), ("subscriber", "author"))
    uses = [use for use in session.audit.uses.all() if use.writes and not use.is_handled_by_core]
    # What the plugin offers to visitors is meant for them.
    uses = [use for use in uses if use.kind in ("action", "route") or use.request.user != ANONYMOUS]
    trials = []
    for use in session.at_most(30, uses, "requests that store something"):
        trial = await session.exercise(f"guards of {use.name}", partial(_examine, replayer, use))
        trials += [trial] if trial else []
    guarded = {target_of(write) for one in trials if one.is_guarded for write in one.use.writes}
    for trial in trials:
        trial.settle_doubt(guarded)


async def _examine(replayer: Replayer, use: Use, step: Step) -> Trial | None:
    await replayer.bring_to(use.history)
    if not (call := await raw_call(replayer, use)):
        replayer.session.skip(f"guards of {use.name}", "it could not be repeated")
        return None
    trial = Trial(replayer, use, call, step)
    is_reserved = await trial.try_lower_roles()
    if use.request.user != ANONYMOUS and use.kind != "route":
        await trial.try_without_nonce(is_reserved=is_reserved)
    return trial
