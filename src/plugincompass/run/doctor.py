"""Examines a host, and says what to do about each thing that is wrong."""

import asyncio
import shutil
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any

from plugincompass.checks.canary import prove_routing
from plugincompass.hosts.base import Platform, is_version, require_disk_space
from plugincompass.hosts.embedded.cloning import EmbeddedLane
from plugincompass.hosts.embedded.host import EmbeddedHost
from plugincompass.hosts.embedded.runtime import Runtime
from plugincompass.models.events import ignore_event
from plugincompass.models.health import Check, Health
from plugincompass.models.problems import Problem
from plugincompass.models.settings import Settings
from plugincompass.storage.shared_resources import hold_shared_resources
from plugincompass.storage.tickets import live_tickets

if TYPE_CHECKING:
    from plugincompass.hosts.ssh.agent import Agent
    from plugincompass.hosts.ssh.remote import Remote

_SSH_CHECKS = (
    "ssh php wp_cli multisite database setup web_routing disk_space lanes php_workers core_files"
)
# The first may have to fetch WordPress.
_SECONDS_FOR_A_ROUND = 900
_CHECK_OF_CODE = {
    "wordpress_missing": "setup",
    "database_trouble": "database",
    "php_function_disabled": "php",
}


class Examination:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.health = Health(checks=[])

    def ok(self, name: str, detail: str) -> None:
        self.health.checks.append(Check(name=name, status="ok", detail=detail))

    def warn(self, name: str, detail: str, remedy: str) -> None:
        self.health.checks.append(Check(name=name, status="warning", detail=detail, remedy=remedy))

    def fail(self, name: str, problem: Problem) -> None:
        self.health.checks.append(Check.failing(name, problem))

    async def attempt(self, name: str, check: Awaitable[str]) -> None:
        try:
            self.ok(name, await check)
        except Problem as problem:
            self.fail(name, problem)

    async def disk(self, free_bytes: int) -> str:
        require_disk_space(free_bytes, self.settings)
        return f"{free_bytes / 1e9:.1f} GB free."

    def lanes(self, tickets: int) -> None:
        health, lanes = self.health, self.settings.max_concurrent
        health.lanes_in_use, health.queue_length = min(tickets, lanes), max(0, tickets - lanes)
        detail = f"{health.lanes_in_use} of {lanes} in use, {health.queue_length} waiting."
        if health.queue_length:
            self.warn("lanes", detail, "If runs often wait, raise TEST_MAX_CONCURRENT.")
        else:
            self.ok("lanes", detail)


async def examine(settings: Settings, *, proven: bool = True) -> Health:
    """Takes no lane. `proven=False` is for set-up, whose proof this is."""
    examination = Examination(settings)
    async with hold_shared_resources():
        if settings.temporal_address and proven:
            from plugincompass.fleet.workers import examine_fleet

            return await examine_fleet(settings)
        if settings.host:
            await _examine_ssh(examination, proven)
        else:
            await _examine_embedded(examination)
        if proven:
            await _examine_browser(examination)
    return examination.health


async def examine_or_fail(settings: Settings, last: Health) -> Health:
    """For a server's rounds: whatever stops the checks is a failure, and the rest are unknown."""
    try:
        return await asyncio.wait_for(examine(settings), _SECONDS_FOR_A_ROUND)
    except Exception as error:
        detail = str(error) if isinstance(error, Problem) else f"The checks stopped: {error!r}"
        failure = Check(name="doctor", status="failed", detail=detail, remedy="Run it by hand.")
        unknown = [check.name for check in last.checks if check.name != "doctor"]
        skipped = [Check(name=name, status="skipped", detail="Not checked.") for name in unknown]
        return Health(checks=[failure, *skipped])


async def _examine_embedded(exam: Examination) -> None:
    settings = exam.settings
    host = EmbeddedHost(settings)

    async def serves() -> str:
        async with host.lane_out_of_turn(Platform(), ignore_event) as lane:
            return await serves_on(lane)

    async def serves_on(lane: EmbeddedLane) -> str:
        runtime = lane.runtime
        exam.ok("runtime", f"WordPress {runtime.wordpress_version}, PHP {runtime.php.version}.")
        _judge_stack(exam, runtime)
        if runtime.sandbox.name != "none":
            exam.ok("sandbox", f"Plugins run under {runtime.sandbox.name}.")
        else:
            remedy = "Unset TEST_SANDBOX, or test only code that you trust."
            exam.warn("sandbox", "Plugins run with your user's rights.", remedy)
        await prove_routing(lane)
        return "A real site was made, served and removed."

    try:
        host.sites.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        remedy = "Set PLUGINCOMPASS_HOME to a folder that you can write."
        exam.health.checks.append(
            Check(name="disk_space", status="failed", detail=str(error), remedy=remedy)
        )
        return
    await exam.attempt("disk_space", exam.disk(shutil.disk_usage(host.sites).free))
    try:
        exam.ok("web_routing", await serves())
    except Problem as problem:
        exam.fail("sandbox" if problem.code == "sandbox_unavailable" else "web_routing", problem)
    exam.lanes(live_tickets(settings.state_dir / "lanes"))


def _judge_stack(exam: Examination, runtime: Runtime) -> None:
    if lacking := ", ".join(runtime.php.lacking):
        exam.warn("php", f"PHP lacks {lacking}.", "Install those extensions.")
    else:
        exam.ok("php", "PHP has the extensions that hosts have.")
    if runtime.mysql:
        exam.ok("database", f"Each site has a server of its own, from {runtime.mysql.program}.")
    else:
        exam.warn("database", "SQLite stands in for MySQL.", "Install MariaDB, and PHP's mysqli.")
    if runtime.nginx:
        exam.ok("web_server", "Sites are served by nginx and PHP-FPM.")
    else:
        detail = "PHP's built-in server stands in for PHP-FPM."
        exam.warn("web_server", detail, "Install nginx and PHP-FPM. They need a Linux sandbox.")


async def _examine_browser(exam: Examination) -> None:
    """Only a warning, since the host still serves every run that needs no browser."""
    if not exam.settings.enable_visual:
        detail = "TEST_ENABLE_VISUAL has turned it off."
        exam.health.checks.append(Check(name="browser", status="skipped", detail=detail))
        return
    from plugincompass.checks.browser.proof import working_version

    try:
        version = await working_version(exam.settings)
    except Problem as problem:
        exam.warn("browser", f"Each run with a browser will fail. {problem.message}", problem.hint)
    else:
        exam.ok("browser", f"{exam.settings.visual_browser} {version} started and drew a page.")


async def _examine_ssh(exam: Examination, proven: bool) -> None:
    from plugincompass.hosts.ssh.host import SshHost

    try:
        async with SshHost(exam.settings).session() as (agent, remote):
            exam.ok("ssh", f"Logged in to {exam.settings.host}.")
            await _examine_remote(exam, agent, remote, proven)
    except Problem as problem:
        if (name := _CHECK_OF_CODE.get(problem.code, "ssh")) != "ssh" and not exam.health.checks:
            exam.ok("ssh", f"Logged in to {exam.settings.host}.")
        exam.fail(name, problem)
    made = {check.name: check for check in exam.health.checks}
    reason = "Not checked, because of a failure above."
    exam.health.checks = [
        made.get(name) or Check(name=name, status="skipped", detail=reason)
        for name in _SSH_CHECKS.split()
    ]


async def _examine_remote(
    exam: Examination, agent: "Agent", remote: "Remote", proven: bool
) -> None:
    from plugincompass.hosts.ssh.host import SshLane
    from plugincompass.hosts.ssh.installation import Installation
    from plugincompass.hosts.ssh.programs import ask_site_php
    from plugincompass.hosts.ssh.remote import install_code

    settings = exam.settings
    remote.require_functions()

    async def wp_cli() -> str:
        remote.require_wp_cli(settings)
        return (await Installation(agent, remote, settings).wp("cli", "version")).strip()[-40:]

    async def multisite() -> str:
        remote.require_isolation(settings)
        if remote.is_multisite(settings):
            return f"Sites are subsites, by {'subdomain' if remote.subdomains else 'path'}."
        return "Sites are single sites, each under its own table prefix."

    async def database() -> str:
        return f"Version {(await agent.call('sql', statement='SELECT VERSION()'))[0]}."

    async def setup() -> str:
        remote.require_set_up(proven=proven)
        return f"WordPress {remote.wordpress} in {remote.core_dir}."

    async def routing() -> str:
        await install_code(agent, remote)
        await ask_site_php(agent, remote, settings)
        lane = SshLane(agent, remote, settings, set(), ignore_event)
        _judge_web_server(exam, await prove_routing(lane))
        return f"A real site was made, served under {remote.base_url(settings)} and removed."

    for check in (wp_cli, multisite, database, setup):
        await exam.attempt(check.__name__, check())
    if exam.health.ok:
        await exam.attempt("web_routing", routing())
    _judge_php(exam, remote)
    await exam.attempt("disk_space", exam.disk(remote.free_bytes))
    exam.lanes(await agent.call("tickets"))


def _judge_php(exam: Examination, remote: "Remote") -> None:
    if not remote.site_php:
        detail = f"The command line has PHP {remote.php}; the web server could not be asked."
        exam.health.checks.append(Check(name="php", status="skipped", detail=detail))
        return
    detail = f"Sites run on PHP {remote.site_php}, and the command line on PHP {remote.php}."
    release = remote.site_php.rpartition(".")[0]
    if is_version(remote.php, release):
        exam.ok("php", detail)
    else:
        remedy = f"Set TEST_WP_PHP to the host's PHP {release}, so that `wp` runs on it too."
        exam.warn("php", detail, remedy)


def _judge_web_server(exam: Examination, told: dict[str, Any]) -> None:
    workers, lanes = told["workers"], exam.settings.max_concurrent
    remedy = f"Set pm.max_children to {lanes + 1} or more, or lower TEST_MAX_CONCURRENT."
    if not workers:
        detail = f"The PHP pool's size cannot be read; {lanes} lanes need {lanes + 1} workers."
        exam.health.checks.append(Check(name="php_workers", status="skipped", detail=detail))
    elif workers <= lanes:
        detail = f"{workers} PHP workers for {lanes} lanes: runs take turns, and are slower."
        exam.warn("php_workers", detail, remedy)
    else:
        exam.ok("php_workers", f"{workers} PHP workers for {lanes} lanes.")
    if writable := [name or "the WordPress folder" for name in told["writable"]]:
        exam.warn(
            "core_files",
            f"A program that a plugin starts could change {', '.join(writable)}.",
            "Let the SSH user own them, with no write permission for the web server's user.",
        )
    else:
        exam.ok("core_files", "The web server's user cannot write the core files.")
