"""Requests and commands that belong together, with the journal records that they cause."""

import asyncio
import json
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urljoin

from plugincompass.checks.client import ANONYMOUS, Page, SiteClient, Visit
from plugincompass.checks.clock import Limit
from plugincompass.checks.journal import Journal
from plugincompass.findings.records import Record, of_kind
from plugincompass.hosts.base import Site
from plugincompass.models.problems import HostError, InvalidRequest
from plugincompass.storage.processes import Completed

_MOST_REDIRECTS = 12
_AUTH_COOKIE = "wordpress_"
_ADD_THE_RULES = "Run `plugincompass host setup`, and add the rewrite rules that it gives."
_ADMIN_AJAX = Visit("/wp-admin/admin-ajax.php", follow=False)


@dataclass
class Login:
    cookies: dict[str, str] = field(default_factory=dict)
    nonces: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    # Made with the plugin loaded, in a request that was made anyway.
    plugin_nonces: dict[str, str] = field(default_factory=dict)


class Connection:
    """The ways into one site, and who is logged in there."""

    def __init__(self, site: Site, nonce_actions: tuple[str, ...] = ()) -> None:
        self.site = site
        self.client = SiteClient(site.facts)
        self.journal = Journal(site)
        self.logins = {ANONYMOUS: Login()}
        # Those that surely have no Network header.
        self.site_level_plugins: set[str] = set()
        self.nonce_actions = ("wp_rest", *nonce_actions)

    def log_everyone_out(self) -> None:
        self.logins = {ANONYMOUS: self.logins[ANONYMOUS]}


def probe_call(name: str, visit: Visit, **arguments: Any) -> Visit:
    """The visit, with a call that the probe answers in the journal."""
    headers = {"X-PluginCompass-Call": name, "Content-Type": "application/json"}
    return replace(visit, method="POST", body=json.dumps(arguments).encode(), headers=headers)


class Traffic:
    def __init__(self, connection: Connection, limit: Limit, *, without_plugin: bool = False):
        self.connection = connection
        self.limit = limit
        self.tag = secrets.token_hex(6)
        # The last thing done, to be done again without the plugin.
        self.last: Visit | str | None = None
        self.orders = {
            "step": self.tag,
            "seconds": f"{limit.seconds:.2f}",
            "cpu": f"{limit.cpu_seconds:.2f}",
            "without": "plugin" if without_plugin else "",
        }
        self._is_control = without_plugin

    async def records(self) -> list[Record]:
        return await self.connection.journal.records(self.tag)

    async def replies(self, page: Page) -> list[dict[str, Any]]:
        replies = of_kind(await self.records(), "reply")
        return [reply.data for reply in replies if reply.request == page.request_id]

    async def ask(self, name: str, **arguments: Any) -> dict[str, Any]:
        """Make a call that loads no plugin, so that no answer means trouble in the site."""
        last = self.last
        page = await self.visit(probe_call(name, _ADMIN_AJAX, **arguments))
        self.last = last
        if replies := await self.replies(page):
            return replies[0]
        records = of_kind(await self.records(), "fatal")
        if not page.request_id:
            raise HostError(
                "web_routing",
                f"{page.url} did not reach the test site (HTTP {page.status}).",
                _ADD_THE_RULES,
            )
        cause = records[-1].message if records else page.text
        raise HostError(
            "site_broken",
            f"The site does not work even without plugins (HTTP {page.status}): {cause[:400]}",
            "Check the host's web server, PHP and database with plugincompass doctor.",
        )

    async def login(self, role: str) -> Login:
        logins = self.connection.logins
        if role not in logins:
            answer = await self.ask("login", role=role, nonces=self.connection.nonce_actions)
            if "roles" in answer:
                raise InvalidRequest(
                    "unknown_role",
                    f"The site has no role {role!r}.",
                    f"Set user to {ANONYMOUS} or one of: {', '.join(answer['roles'])}.",
                )
            if not answer.pop("reached_admin"):
                raise HostError(
                    "web_routing",
                    "The web server does not route a test site's wp-admin to WordPress.",
                    _ADD_THE_RULES,
                )
            logins[role] = Login(answer.pop("cookies"), answer.pop("nonces"), answer)
        return logins[role]

    async def visit(self, visit: Visit) -> Page:
        """Follow redirects within the site, as a browser would."""
        client = self.connection.client
        login = await self.login(visit.user)
        self.last = visit
        cookies = dict(login.cookies)
        url = client.within_site(visit.url)
        for _ in range(_MOST_REDIRECTS):
            page = await self._send(visit, url, cookies)
            self._keep_cookies(page, cookies, visit.user)
            url = urljoin(url, page.headers.get("location", ""))
            is_redirect = page.status in (301, 302, 303, 307, 308) and "location" in page.headers
            follows = visit.follow and page.status != visit.stop_at and client.is_own(url)
            if not (is_redirect and follows):
                return page
            if page.status < 307 and "X-PluginCompass-Call" not in visit.headers:
                visit = replace(visit, method="GET" if visit.body else visit.method, body=b"")
        page.redirect_loop = True
        return page

    async def visit_and_await_end(self, visit: Visit) -> None:
        """For wp-cron.php, which under PHP-FPM answers before it has begun its work."""
        journal, ended = self.connection.journal, time.monotonic() + 3 * self.limit.seconds
        await self.visit(visit)
        while not of_kind(await self.records(), "begin") or await journal.running(self.tag):
            if time.monotonic() > ended:
                await self.connection.site.stop_requests()
                raise HostError("cron_unfinished", "wp-cron.php did not finish.", "Run again.")
            await asyncio.sleep(0.01)

    def _keep_cookies(self, page: Page, cookies: dict[str, str], user: str) -> None:
        """A cart lasts from step to step. A login made by a form does not: steps name their user."""
        logins = self.connection.logins
        for line in page.headers.get_list("set-cookie"):
            name, _, value = line.partition(";")[0].partition("=")
            is_auth = name.startswith(_AUTH_COOKIE) and name != "wordpress_test_cookie"
            lasting = {} if is_auth or user not in logins else logins[user].cookies
            for jar in (cookies, lasting):
                jar[name] = value
                if "max-age=0" in line.lower():
                    del jar[name]
            if is_auth and user != ANONYMOUS:
                logins.pop(user, None)

    async def _send(self, visit: Visit, url: str, cookies: Mapping[str, str]) -> Page:
        headers = {f"X-PluginCompass-{name}": value for name, value in self.orders.items()}
        jar = [f"{name}={value}" for name, value in cookies.items()]
        for name, value in visit.headers.items():
            if name.lower() == "cookie":
                jar.append(value)
            else:
                headers[name] = value
        if jar:
            headers["Cookie"] = "; ".join(jar)
        sending = asyncio.ensure_future(
            self.connection.client.send(visit.method, url, headers, visit.body)
        )
        try:
            if not await self._answers_in_time(sending):
                return Page(url)
        finally:
            sending.cancel()
        page = sending.result()
        if page.request_id:
            ended = await self.connection.journal.wait_for_end(self.tag, page.request_id)
            is_cut_off = page.truncated and not ended and len(page.text) < 1_000_000
            if not (ended or page.truncated):
                journal = self.connection.journal
                await journal.refuse_if_killed(self.tag, self.limit.seconds, page.request_id)
        else:
            is_cut_off = page.status in (502, 503, 504)
        if is_cut_off:
            raise HostError(
                "site_unreachable",
                f"PHP gave no whole answer at {url} (HTTP {page.status}).",
                "Check that PHP is running on the host and has memory, then run again.",
            )
        return page

    async def _answers_in_time(self, sending: asyncio.Future[Page]) -> bool:
        """The backstop for what the probe cannot stop. Waiting for a worker does not count."""
        began, allowed = None, self.limit.seconds + self.limit.grace
        while not (await asyncio.wait([sending], timeout=0.2))[0]:
            if began is None and await self.connection.journal.running(self.tag):
                began = time.monotonic()
            if began is None or (elapsed := time.monotonic() - began) < allowed:
                continue
            if self._is_control or elapsed / await self._slowdown() >= self.limit.seconds / 2:
                (await self.records()).append(Record(kind="hang", data={"seconds": elapsed}))
                await self.connection.site.stop_requests()
                return False
            allowed = elapsed + self.limit.seconds / 2
        return True

    async def _slowdown(self) -> float:
        """How many times longer than its own work a request takes on the host just now."""
        control = Traffic(self.connection, self.limit, without_plugin=True)
        await control.visit(Visit("/wp-login.php", follow=False))
        ends = [record.data for record in of_kind(await control.records(), "end")]
        return max([1, *(end["seconds"] / max(end["cpu_seconds"], 0.1) for end in ends)])

    async def command(self, line: str, **env: str) -> Completed:
        self.last = line
        env |= {f"PLUGINCOMPASS_{name.upper()}": value for name, value in self.orders.items()}
        # The probe discounts time lost to a busy machine, so it needs room to decide first.
        seconds = self.limit.seconds + self.limit.grace
        if self.limit.seconds >= 20:
            seconds *= 3
        done = await self.connection.site.run(line, env, seconds)
        if done.truncated:
            await self.note_stop()
        return done

    async def note_stop(self) -> None:
        """We ended its PHP ourselves, so that is no trouble in the host."""
        (await self.records()).append(Record(kind="stopped"))
