"""Plays journeys on the audit's sites.

A journey's trace depends on the journey alone, and not on the site that plays it or on what that
site did before. So the audit finds the same on one site as on four.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from plugincompass.checks.actions.action import PAGES, Action, Journey, key_of_journey, site_of
from plugincompass.checks.actions.capture import has_what_it_uses, mail_in, read_from_first
from plugincompass.checks.actions.circumstances import circumstances_of
from plugincompass.checks.actions.output import Output
from plugincompass.checks.actions.perform import filled, perform
from plugincompass.checks.actions.starting import Start
from plugincompass.checks.actions.together import send_together
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.json_paths import NotThere
from plugincompass.checks.site.checkpoints import Checkpoint
from plugincompass.checks.site.control import FailsWithoutPlugin
from plugincompass.checks.site.judgement import faults_of
from plugincompass.checks.site.request import ANONYMOUS, is_visitor
from plugincompass.checks.site.session import SiteSession
from plugincompass.checks.site.step import Step
from plugincompass.findings.host_trouble import SqliteGap
from plugincompass.findings.records import Records, Write
from plugincompass.findings.sql_errors import deadlocks
from plugincompass.hosts.base import Layout
from plugincompass.models.problems import HostError, InvalidRequest
from plugincompass.models.scenario import Capture, Scenario

# Half of what a scenario's page gets, so that a hang costs seconds.
AUDIT_CPU_SHARE = 1 / 6
_MOST_CHECKPOINTS = 48
_VITAL_TABLES = ("options", "users", "usermeta")
InBrowser = Callable[[Step, Scenario, Action], Awaitable[Output]]
_WIPED = "it empties WordPress's own tables"


def spoils_one_step(problem: HostError) -> bool:
    """Such trouble says nothing of the other steps."""
    local = ("missing_extension", "cron_unfinished", "browser_missing")
    return isinstance(problem, FailsWithoutPlugin) or problem.code in local


@dataclass(frozen=True)
class Means:
    """What some journeys need beside a site."""

    in_browser: InBrowser | None = None
    start: Start = field(default_factory=Start)
    # Given further keys of `site` that no site can change into, it opens one that has no plugin active.
    open_site: Callable[[Mapping[str, Any]], Awaitable[SiteSession]] | None = None


@dataclass
class _Saved:
    """A site's state after a journey."""

    checkpoint: Checkpoint
    trace: Trace | None = None
    captured: dict[str, str | None] = field(default_factory=dict)
    # For a login: the state that it was made in, which a replay replaces.
    follows: "_Saved | None" = None


class _Player:
    """One site, with checkpoints after the journeys that it played last."""

    def __init__(
        self, session: SiteSession, means: Means, start: Checkpoint, bare: Checkpoint | None
    ) -> None:
        """`bare` is from before the site was configured and the plugin activated."""
        self.session, self._means = session, means
        self.layout = Layout()
        self._start, self._bare = _Saved(start), _Saved(bare or start)
        self._saved: dict[tuple[str, ...], _Saved] = {}

    def forget(self) -> None:
        self._saved.clear()

    def known_part(self, journey: Journey) -> int:
        key = key_of_journey(journey)
        return next((n for n in range(len(key), 0, -1) if key[:n] in self._saved), 0)

    async def play(self, journey: Journey, known: int) -> Trace | None:
        """Goes on from the checkpoint after the first `known` actions."""
        key = key_of_journey(journey)
        saved = self._start if not journey or journey[0].site is None else self._bare
        if known:
            saved = self._used(key[:known])
        self._return_to(saved)
        if known < len(journey) and journey[known].site is None:
            await self._log_in(journey[known].user, key[:known], saved)
        trace = saved.trace and saved.trace.retraced(journey[:known])
        for number, action in enumerate(journey[known:], known + 1):
            trace = await self._perform(action, trace)
            may_go_on = action.kind in (*PAGES, "link") or trace.writes or not trace.pages
            may_go_on = may_go_on or action.site is not None
            if number < len(journey) or may_go_on:
                await self._save(key[:number], trace)
        return trace

    def _used(self, key: tuple[str, ...]) -> _Saved:
        """It goes to the end, since the first is the next to be replaced."""
        saved = self._saved[key] = self._saved.pop(key)
        return saved

    def _return_to(self, saved: _Saved) -> None:
        self.session.restore(saved.checkpoint)
        self.session.captured = dict(saved.captured)

    async def _log_in(self, user: str, after: tuple[str, ...], state: _Saved) -> None:
        """Many journeys go on from one state with the same login."""
        if is_visitor(user) or user in self.session.logins:
            return
        key = (*after, f"login of {user}")
        if key in self._saved and self._saved[key].follows is state:
            self._return_to(self._used(key))
            return
        # The action itself then says that there is no such user.
        with suppress(InvalidRequest):
            await self.session.login(user)
            await self._save(key, follows=state)

    async def _save(
        self, key: tuple[str, ...], trace: Trace | None = None, follows: _Saved | None = None
    ) -> None:
        if len(self._saved) == _MOST_CHECKPOINTS and key not in self._saved:
            self._saved[key] = self._saved.pop(next(iter(self._saved)))
        old = self._saved.pop(key, None)
        name = old.checkpoint.name if old else f"journey-{len(self._saved)}"
        checkpoint = await self.session.checkpoint(name)
        self._saved[key] = _Saved(checkpoint, trace, dict(self.session.captured), follows)

    async def _perform(self, action: Action, previous: Trace | None) -> Trace:
        session = self.session
        share = 1 if "wp_cli_command" in action.scenario else AUDIT_CPU_SHARE
        step = Step(session, session.clock.limit(share), without_plugin=action.without_plugin)
        step.start = await session.checkpoint_before_step()
        step.asks = action.asks
        empty = Trace(action, previous, session.blame, session.coverage)
        try:
            output = await _go_on(step, action, previous, self._means)
            faults, records = await faults_of(step), await step.records()
            if any(fault.level == "error" for fault in faults):
                await session.journal.refuse_if_killed(step.tag, step.limit.seconds)
        except (InvalidRequest, NotThere) as problem:
            return replace(empty, obstacle=str(problem)[:200])
        except HostError as problem:
            if problem.code == "database_trouble" and _wipes(action, await step.records()):
                return replace(empty, obstacle=_WIPED)
            is_ordinary = not action.change or action.change.is_ordinary
            is_ours = isinstance(problem, SqliteGap) and not (
                is_ordinary and (problem.is_certain or action.trust is None)
            )
            is_ours |= action.is_made_up and problem.code == "function_disabled"
            if not (is_ours or spoils_one_step(problem)):
                raise
            return replace(empty, obstacle=problem.message[:200])
        finally:
            session.journal.forget(step.tag)
        if _wipes(action, records):
            return replace(empty, obstacle=_WIPED)
        if output.browsing:
            faults = [*faults, *(f for use in output.browsing.uses for f in use.exceptions)]
        done = replace(empty, pages=step.pages, records=records, faults=faults, output=output)
        return done if action.change else replace(done, stored=await session.stored_by(records))


def _wipes(action: Action, records: Records) -> bool:
    """A database tool offers that, and what fails afterwards is no fault of it or of the host."""
    removals = (w for w in records.of(Write) if w.verb in ("drop", "delete"))
    is_asked_for = action.kind in ("form", "link", "call", "browser")
    return is_asked_for and any(
        write.table in _VITAL_TABLES and "WHERE" not in write.query.upper() for write in removals
    )


async def _go_on(step: Step, action: Action, previous: Trace | None, means: Means) -> Output:
    """Raises NotThere if the page before it lacks what it needs."""
    session, written = step.session, Scenario.model_validate(action.scenario | {"name": "-"})
    if action.site is not None:
        return await means.start.anew(step, action.site)
    if previous and previous.action.site is not None and not previous.is_sound:
        raise NotThere("the plugin did not start")
    if action.continues:
        if not previous or previous.obstacle:
            raise NotThere("the step before it could not be done")
        session.last_page = (previous.page, previous.request.user)
        for name, way in action.takes.items():
            capture = Capture.model_validate(way)
            sources = mail_in(previous.records) if capture.source == "mail" else [previous.output]
            session.captured[name] = read_from_first(capture, sources)
    if not has_what_it_uses(step, written):
        raise NotThere(step.result.failures[0])
    if action.user != ANONYMOUS and step.start and action.user not in session.logins:
        # A control must find this user too.
        await session.login(action.user)
        step.start = await session.checkpoint_before_step()
    async with circumstances_of(step, scenario := filled(written, session)):
        if means.in_browser and scenario.needs_browser:
            return await means.in_browser(step, scenario, action)
        if scenario.at_once:
            output, *_ = (await send_together(step, scenario, in_a_row=action.in_a_row)).values()
            if deadlocks(await step.records()):
                raise NotThere("the database ended a deadlock between its requests")
        else:
            output, *_ = await perform(step, scenario)
    if not step.actions:
        raise NotThere(" ".join(step.result.failures))
    return output


class Replayer:
    def __init__(self, means: Means | None = None) -> None:
        self._means = means or Means()
        self._layouts = {Layout()}
        self._idle: list[_Player] = []
        self._waiting: list[tuple[Journey, asyncio.Future[_Player], Layout]] = []

    async def add_site(
        self, session: SiteSession, bare: Checkpoint | None = None, layout: Layout | None = None
    ) -> None:
        """As it stands, it is where every journey starts that does not start the plugin itself."""
        session.keeps_pages = True
        player = _Player(session, self._means, await session.checkpoint("start"), bare)
        player.layout = layout or Layout()
        self._release(player)

    def forget(self) -> None:
        """Later journeys make their states anew. For when no journey is being played."""
        for player in self._idle:
            player.forget()

    async def replay(self, journey: Journey, *, from_start: bool = False) -> Trace:
        """The last action is always done anew, and with `from_start` all of them are."""
        async with self._player_for(journey[:-1], site_of(journey)) as player:
            trace = await player.play(journey, 0 if from_start else player.known_part(journey[:-1]))
        assert trace
        return trace

    @asynccontextmanager
    async def site_after(self, journey: Journey) -> AsyncIterator[SiteSession]:
        """For work that is no scenario, such as asking the probe what is stored."""
        async with self._player_for(journey, site_of(journey)) as player:
            await player.play(journey, player.known_part(journey))
            yield player.session

    @asynccontextmanager
    async def _player_for(
        self, journey: Journey, site: Mapping[str, Any]
    ) -> AsyncIterator[_Player]:
        if (layout := Layout.of(site)) not in self._layouts:
            assert self._means.open_site
            self._layouts.add(layout)
            await self.add_site(await self._means.open_site(site), layout=layout)
        turn: asyncio.Future[_Player] = asyncio.get_running_loop().create_future()
        self._waiting.append((journey, turn, layout))
        self._dispatch()
        player = await turn
        try:
            yield player
        finally:
            self._release(player)

    def _release(self, player: _Player) -> None:
        self._idle.append(player)
        self._dispatch()

    def _dispatch(self) -> None:
        """Each free site takes the journey of which it has least to play again."""
        self._waiting = [entry for entry in self._waiting if not entry[1].done()]
        while pairs := [(p, e) for e in self._waiting for p in self._idle if p.layout == e[2]]:
            player, entry = min(
                pairs, key=lambda pair: len(pair[1][0]) - pair[0].known_part(pair[1][0])
            )
            self._idle.remove(player)
            self._waiting.remove(entry)
            entry[1].set_result(player)
