"""Doing scenarios again on one of the audit's sites, without judging them."""

from collections.abc import Sequence
from dataclasses import replace

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.forms.sending import CannotFill
from plugincompass.checks.scenarios.form import form_request, open_page
from plugincompass.checks.scenarios.requests import request_for, user_of
from plugincompass.checks.scenarios.runner import filled, perform
from plugincompass.checks.site.checkpoints import Checkpoint
from plugincompass.checks.site.request import Page, Request, Told
from plugincompass.checks.site.step import Step
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.scenario import Scenario

_CPU_SHARE = 1 / 6


class Replayer:
    """What it finds can be reproduced, since it runs the very scenarios that a finding carries."""

    def __init__(self, session: AuditSession, start: Checkpoint, roles: Sequence[str] = ()) -> None:
        """`roles` are logged in once for each history, and not again after each undo."""
        self.session = session
        self._start = self._ready = start
        self._roles = roles
        self._logged_in: Checkpoint | None = None

    def new_step(self) -> Step:
        return self.session.unjudged(self.session.clock.limit(_CPU_SHARE))

    async def bring_to(self, history: Sequence[Told]) -> None:
        """It goes on from the last history where this one continues that."""
        done = self._ready.history
        if tuple(history) == done and self._logged_in:
            self.undo()
            return
        if tuple(history[: len(done)]) != done:
            self._ready, done = self._start, ()
        self._logged_in = None
        self.undo()
        if rest := history[len(done) :]:
            await self.run(rest)
            self.session.history = tuple(history)
            self._ready = await self.session.checkpoint("ready")
        # After the history, which may name the users that it added by their ids.
        if missing := [role for role in self._roles if role not in self.session.logins]:
            for role in missing:
                await self.session.login(role)
            self._logged_in = await self.session.checkpoint("logged-in")

    def undo(self) -> None:
        self.session.restore(self._logged_in or self._ready)

    async def run(self, scenarios: Sequence[Told], *, follows: bool = True) -> Page | None:
        """The last one's answer, after its redirects if it `follows`. None if one could not be done."""
        page = None
        for number, told in enumerate(scenarios, 1):
            step = self.new_step()
            step.follows = follows or number < len(scenarios)
            try:
                scenario = filled(Scenario.model_validate(told), self.session)
                await perform(step, scenario)
            except InvalidRequest:
                return None
            is_sent = scenario.type != "form" or len(step.pages) > 1
            page = step.pages[-1][1] if step.pages and is_sent else None
        return page

    async def prepare(self, scenarios: Sequence[Told]) -> tuple[Request, Page | None] | None:
        """The last one's request, unsent, and the page that offers it."""
        offering, step = await self.run(scenarios[:-1]), self.new_step()
        try:
            scenario = filled(Scenario.model_validate(scenarios[-1]), self.session)
            if scenario.type == "form":
                offering, user = await open_page(step, scenario)
                return form_request(step, scenario, offering, user), offering
            request = await request_for(step, scenario, user_of(scenario))
        except (InvalidRequest, CannotFill):
            return None
        return replace(request, follow=False), offering
