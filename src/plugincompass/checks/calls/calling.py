"""One call of a REST route or an action. It is made from its scenario, so the two cannot differ."""

import re
from dataclasses import dataclass, field, replace

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.json_replies import report_broken_json
from plugincompass.checks.calls.values import Values, trust_by_key
from plugincompass.checks.nonces import make_nonce
from plugincompass.checks.placeholders import fill
from plugincompass.checks.scenarios.requests import request_for, user_of
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import Page, Told
from plugincompass.checks.site.step import Step
from plugincompass.checks.site.writes import lasting_writes
from plugincompass.findings.records import Callback, Deactivated, NonceUse, PhpError
from plugincompass.findings.site_limits import unanswered_calls
from plugincompass.models.scenario import Scenario
from plugincompass.source.dependence import Trust

DESTROYS = re.compile("delete|remove|reset|clear|purge|uninstall|deactivate|trash|drop|flush", re.I)
# So that the scenario passes however the repaired plugin answers.
ANY_ANSWER = {"any_status": True}


@dataclass
class Caller:
    """Makes calls one after another, and remembers what they have left on the site."""

    session: AuditSession
    # Ids that replies gave, by placeholder.
    captured: dict[str, str] = field(default_factory=dict)
    # Whether the site holds something that no real caller may have stored.
    holds_guesses: bool = False

    async def send(self, step: Step, told: Told) -> Page:
        written = fill(told, self.captured) if self.captured else told
        scenario = Scenario.model_validate(written)
        user = user_of(scenario)
        if scenario.nonce_action:
            await make_nonce(self.session, scenario.nonce_action, user)
        request = await request_for(step, scenario, user)
        step.told_as = (told,)
        return await step.request(replace(request, follow=False).told_as(told))

    def given_nonce(self, page: Page, user: str) -> NonceUse | None:
        """The check of a nonce that some page gives out to this user."""
        giving = self.session.audit.nonces.page_giving
        return next((use for use in refusals(page) if giving(use.action, user)), None)

    async def judge(
        self,
        step: Step,
        page: Page,
        callback: Callback,
        values: Values,
        rest: Trust = Trust.GUESSED,
        certain: evidence.FindingFilter | None = None,
    ) -> None:
        session, label = self.session, step.result.name.removeprefix("Audit: ")
        is_route, method = callback.hook.startswith("/"), step.pages[-1][0].method
        name = f"the route {method} {callback.hook}" if is_route else f"the action {callback.hook}"
        session.audit.uses.note(step, "route" if is_route else "action", name, callback, -1)
        step.evidence = await session.probe_rule(callback)
        if unanswered_calls(page.records, session.blame):
            session.skip(f"the rest of {label}", "it needs an outside service")
            return
        if self.holds_guesses:
            step.evidence = evidence.probe(session.source, None, session.audit.network_names or ())
        else:
            certain, trust = certain or step.evidence, trust_by_key(values)
            step.evidence = evidence.with_input(session.source, certain, trust, rest)
        if callback.hook.startswith(("/", "wp_ajax_")):
            report_broken_json(step, page, callback, label)

    def keep_if_stored(self, step: Step, page: Page, values: Values) -> bool:
        """What a call has added stays, so that later calls have something to read."""
        writes = lasting_writes(page.records)
        has_failed = page.status >= 400 or page.records.has_crash
        removes = any(write.verb in ("delete", "drop") for write in writes)
        if not writes or has_failed or removes or page.records.of(PhpError, Deactivated):
            return False
        step.keeps_effects = True
        self.holds_guesses |= any(value.trust is Trust.GUESSED for value in values.values())
        return True


def refusals(page: Page) -> list[NonceUse]:
    return [use for use in page.records.of(NonceUse) if use.use == "checked" and not use.is_valid]
