"""Requests and commands that belong together, with the journal records that they cause."""

import asyncio
import secrets
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from plugincompass.checks.site import judgement
from plugincompass.checks.site.checkpoints import Checkpoint
from plugincompass.checks.site.clock import Limit
from plugincompass.checks.site.deadline import answers_in_time
from plugincompass.checks.site.ending import early_ending
from plugincompass.checks.site.evidence import FindingFilter
from plugincompass.checks.site.inline_scripts import broken_inline_code
from plugincompass.checks.site.known_answers import key_of
from plugincompass.checks.site.login import Login
from plugincompass.checks.site.request import CALL_HEADER, Page, Request, Told
from plugincompass.checks.site.retelling import retell
from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.host_trouble import refuse_if_checkpoint_failed
from plugincompass.findings.records import Begin, Records, Stopped
from plugincompass.models.problems import HostError
from plugincompass.models.result import StepResult
from plugincompass.storage.processes import Completed

if TYPE_CHECKING:
    from plugincompass.checks.site.session import SiteSession

_MOST_REDIRECTS = 12
_OVERSIZED = 1_000_000
_PAGE_SCENARIOS = ("endpoint", "admin_page", "shortcode", "form", "checkout")
_OUR_STEPS = ("audit", "page", "activation")


class Step:
    def __init__(self, session: "SiteSession", limit: Limit, *, without_plugin: bool = False):
        self.session = session
        self.limit = limit
        self.without_plugin = without_plugin
        self.tag = secrets.token_hex(6)
        self.result = StepResult(name="", type="", status="skipped")
        # What a control does again: requests and shell lines, from the state before the first.
        self.actions: list[Request | str] = []
        # The answer to each request.
        self.pages: list[tuple[Request, Page]] = []
        self.start: Checkpoint | None = None
        # Whether what breaks here is an error; where it is expected or proves little, it warns.
        self.is_binding = True
        # Keeps the faults that are evidence, when the request was made up.
        self.evidence: FindingFilter | None = None
        # False where only the first answer matters, and not the page that it redirects to.
        self.follows = True
        # Whether the site stays as a made-up request left it.
        self.keeps_effects = False
        # How to do it again on any site, where that is not each of its requests in turn.
        self.told_as: tuple[Told, ...] | None = None
        # What had been stored on the site when the step began.
        self.history = session.history
        self._faults: list[Fault] | None = None

    @property
    def scenarios(self) -> tuple[Told, ...]:
        if self.told_as is not None:
            return self.told_as
        site = self.session.site.facts.url
        return tuple(told for request, _ in self.pages for told in retell(request, site))

    def reproduction(self, scenarios: Sequence[Told]) -> list[Told]:
        """With what had been stored on the site when the step began."""
        return [*self.history, *scenarios] if scenarios else []

    @property
    def instructions(self) -> dict[str, str]:
        """What the probe is told with each request and command."""
        return {
            "step": self.tag,
            "seconds": f"{self.limit.seconds:.2f}",
            "cpu": f"{self.limit.cpu_seconds:.2f}",
            "without": "plugin" if self.without_plugin else "",
        }

    async def records(self) -> Records:
        return await self.session.journal.records(self.tag)

    async def _mark_start(self) -> None:
        """Only a step with a name is judged, and so may need a control."""
        if self.result.name and not self.start:
            self.start = await self.session.checkpoint_before_step()

    async def begin_elsewhere(self) -> None:
        """Before a command, a browser or cron uses the site: none can carry a checkpoint."""
        await self._mark_start()
        await self.session.apply_checkpoints()
        self.session.checkpoints.note_change()

    async def request(self, request: Request) -> Page:
        """Follows redirects within the site, as a browser would."""
        client, login = self.session.client, await self.session.login(request.user)
        url = client.within_site(request.url)
        await self._mark_start()
        self.actions.append(asked := request)
        earlier: list[Page] = []
        for _ in range(_MOST_REDIRECTS):
            page = await self._send(request, url, login)
            page.earlier, earlier = earlier, [*earlier, page]
            login.keep_cookies(page)
            url = urljoin(url, page.headers.get("location", ""))
            is_redirect = page.status in (301, 302, 303, 307, 308) and "location" in page.headers
            follows = (
                request.follow
                and self.follows
                and page.status != request.stop_at
                and client.is_own(url)
            )
            if not (is_redirect and follows):
                break
            if page.status < 307 and CALL_HEADER not in request.headers:
                method = "GET" if request.body or request.method == "POST" else request.method
                request = replace(request, method=method, body=b"")
        else:
            page.redirect_loop = True
        self.pages.append((asked, page))
        self.session.undo_change_of_user(request.user)
        return page

    async def _send(self, request: Request, url: str, login: Login) -> Page:
        session = self.session
        headers, cookies = {}, [login.cookie_header(url)]
        for name, value in request.headers.items():
            if name.lower() == "cookie":
                cookies.append(value)
            else:
                headers[name] = value
        if any(cookies):
            headers["Cookie"] = "; ".join(filter(None, cookies))
        # A scenario is the caller's own request, and a control must show the site as it is now.
        may_recall = session.log.check and not self.without_plugin
        state = session.checkpoints.untouched if may_recall else None
        key = key_of(state, request.method, url, headers)
        if page := session.known_answers.recall(key):
            (await self.records()).extend(page.records)
            return page
        page = await self._fetch(request, url, headers)
        session.known_answers.keep(key, page)
        return page

    async def _fetch(self, request: Request, url: str, headers: dict[str, str]) -> Page:
        session = self.session
        instructions = self.instructions | session.checkpoints.pending
        headers = {f"X-PluginCompass-{n}": value for n, value in instructions.items()} | headers
        pending, session.checkpoints.pending = session.checkpoints.pending, {}
        if headers.get(CALL_HEADER) != "nothing":
            session.checkpoints.untouched = None
        sending = asyncio.ensure_future(
            session.client.send(request.method, url, headers, request.body)
        )
        try:
            if not await answers_in_time(self, sending):
                return Page(url)
        finally:
            sending.cancel()
        page = sending.result()
        if page.request_id:
            await self._await_records(page)
        elif page.status in (502, 503, 504):
            raise _no_whole_answer(page)
        else:
            # WordPress had no part in this answer, so the next request must carry them.
            session.checkpoints.pending = pending
        return page

    async def _await_records(self, page: Page) -> None:
        journal = self.session.journal
        if page.truncated and len(page.text) >= _OVERSIZED:
            # We stopped reading. Only its end tells a large answer from an endless one.
            ending = asyncio.ensure_future(journal.wait_until_ended(self.tag, page.request_id))
            try:
                await answers_in_time(self, ending)
            finally:
                ending.cancel()
        elif not await journal.wait_for_end(self.tag, page.request_id):
            if page.truncated:
                raise _no_whole_answer(page)
            await journal.refuse_if_killed(self.tag, self.limit.seconds, page.request_id)
        page.records = (await self.records()).of_request(page.request_id)
        refuse_if_checkpoint_failed(page.records)

    async def request_and_await_end(self, request: Request) -> None:
        """For wp-cron.php, which under PHP-FPM answers before it has begun its work."""
        session, give_up = self.session, time.monotonic() + 3 * self.limit.seconds
        await self.begin_elsewhere()
        await self.request(request)
        while not (await self.records()).of(Begin) or await session.journal.running(self.tag):
            if time.monotonic() > give_up:
                await session.site.stop_requests()
                raise HostError("cron_unfinished", "wp-cron.php did not finish.", "Run again.")
            await asyncio.sleep(0.01)

    async def command(self, line: str, **env: str) -> Completed:
        await self.begin_elsewhere()
        self.actions.append(line)
        env |= {f"PLUGINCOMPASS_{name.upper()}": v for name, v in self.instructions.items()}
        # The probe discounts time lost to a busy machine, so it needs room to decide first.
        seconds = self.limit.seconds + self.limit.grace
        if self.limit.seconds >= 20:
            seconds *= 3
        journal = self.session.journal
        await self.records()
        journal.current_step = self.tag
        try:
            done = await self._run(line, env, seconds)
            if done.exit_code is not None and not done.truncated:
                await journal.wait_for_requests(self.tag)
        finally:
            journal.current_step = ""
        if done.truncated:
            await self.note_stop()
        return done

    async def _run(self, line: str, env: dict[str, str], seconds: float) -> Completed:
        waiting = self.session.waiting_command
        if not (waiting and waiting.line == line and waiting.is_waiting):
            return await self.session.site.run(line, env, seconds)
        self.session.waiting_command = None
        return await waiting.run(env, seconds)

    async def note_stop(self) -> None:
        """We ended its PHP ourselves, so that is no trouble in the host."""
        (await self.records()).append(Stopped())

    def show(self, page: Page) -> None:
        self.result.status_code = page.status or None
        self.result.output = page.text

    def fail(self, failure: str) -> None:
        self.result.failures.append(failure)

    def report(self, fault: Fault) -> None:
        """An error also fails the step, unless the request ignores it."""
        fault.step = self.result.name
        if self.result.type in _OUR_STEPS and fault.type in types.FAIL_ANY_STEP:
            fault.reproduce = fault.reproduce or self.reproduction(self.scenarios)
        self.session.report(fault)
        if self.session.counts_as_error(fault) and fault.message not in self.result.failures:
            self.fail(fault.message)

    async def faults(self) -> list[Fault]:
        """What the probe saw in this step. Call it once the step's requests are made."""
        if self._faults is None:
            self._faults = await judgement.faults_of(self)
            if self.result.type in _PAGE_SCENARIOS:
                self._faults += self._pages_broken_off()
            self._faults += self._broken_scripts()
        return self._faults

    def _pages_broken_off(self) -> Iterator[Fault]:
        """Whether a reply in plain words is right is for the scenario's author to say."""
        for request, page in self.pages:
            ending = early_ending(page, self.session.blame) if page.status == 200 else None
            is_plain = "text/plain" in page.headers.get("content-type", "")
            if ending and ending.is_never_meant and not is_plain and request.method != "HEAD":
                yield ending.fault(request.url, page)

    def _broken_scripts(self) -> Iterator[Fault]:
        is_ours = self.result.type in _OUR_STEPS
        for _, page in self.pages[-1:] if self.result.name else ():
            for fault in broken_inline_code(page, self.session.blame, is_made_up=is_ours):
                fault.reproduce = self.reproduction(self.scenarios) if is_ours else ()
                yield fault

    async def breakage(self) -> list[Fault]:
        return [f for f in await self.faults() if f.is_plugins and f.type.severity == "error"]


def _no_whole_answer(page: Page) -> HostError:
    return HostError(
        "site_unreachable",
        f"PHP gave no whole answer at {page.url} (HTTP {page.status}).",
        "Check that PHP is running on the host and has memory, then run again.",
    )
