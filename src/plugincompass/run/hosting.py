"""Setting an SSH host up for test sites, and undoing that."""

import shlex
from collections.abc import Callable
from urllib.parse import urlsplit

from pydantic import BaseModel

from plugincompass.checks.site.front import asks_for_password
from plugincompass.checks.site.transport import request_core_file
from plugincompass.hosts.basic_auth import authorization_of, password_needed
from plugincompass.hosts.ssh.host import SshHost
from plugincompass.hosts.ssh.installation import Installation
from plugincompass.hosts.ssh.lane_databases import offer_lane_databases
from plugincompass.hosts.ssh.preflight import unsupported
from plugincompass.hosts.ssh.rewrites import nginx_rules
from plugincompass.models.events import Emit, PhaseStarted
from plugincompass.models.health import Health
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.settings import Settings
from plugincompass.run.doctor import examine
from plugincompass.storage.shared_resources import hold_shared_resources


class SetupReport(BaseModel):
    done: list[str]
    nginx_rules: str | None
    cron_line: str
    health: Health


def _ssh_host(settings: Settings) -> SshHost:
    if not settings.host:
        raise InvalidRequest(
            "no_host",
            "TEST_WP_HOST is not set, and the embedded host needs no set-up.",
            "Set TEST_WP_HOST, TEST_WP_SSH_USER and TEST_WP_PATH for an SSH host.",
        )
    return SshHost(settings)


async def _web_server_of(url: str, authorization: str) -> str:
    """What it calls itself, in lower case."""
    reply = await request_core_file(url, authorization)
    if asks_for_password(reply):
        raise password_needed(url, authorization)
    if reply.status_code == 404:
        raise unsupported(
            f"WordPress's own files are not served at {url}/wp-includes/.",
            "Set TEST_WP_BASE_URL to the URL of the folder that holds wp-login.php.",
        )
    return str(reply.headers.get("server", "")).lower()


async def set_up_host(
    settings: Settings, confirm: Callable[[str], bool], emit: Emit
) -> SetupReport:
    host = _ssh_host(settings)
    async with hold_shared_resources():
        emit(PhaseStarted(phase="connect", message=f"Checking {settings.host}"))
        async with host.session() as (agent, remote):
            base_url = remote.base_url(settings)
            server = await _web_server_of(base_url, authorization_of(settings))
            installation = Installation(agent, remote, settings)
            await installation.install(confirm)
            # An nginx may stand in front of an Apache.
            if "nginx" not in server or await agent.read(f"{remote.core_dir}/.htaccess"):
                await installation.write_apache_rules()
        # A new agent, since only now is there a private folder for it to find.
        async with host.session() as (agent, _):
            installation.done += await offer_lane_databases(agent, settings.max_concurrent, confirm)
        emit(PhaseStarted(phase="proof", message="Proving the host with a real site"))
        health = await examine(settings, proven=False)
        async with host.session() as (agent, remote):
            if health.ok:
                await Installation(agent, remote, settings).save_record(proven=True)
    reaper = shlex.join([remote.php_program, f"{remote.code_dir}/ssh/reap.php", remote.core_dir])
    needs_rules = "apache" not in server and not remote.subdomains
    return SetupReport(
        done=installation.done,
        nginx_rules=nginx_rules(urlsplit(base_url).path) if needs_rules else None,
        cron_line=f"*/15 * * * * {reaper}".replace("%", r"\%"),
        health=health,
    )


async def tear_down_host(settings: Settings) -> list[str]:
    async with _ssh_host(settings).session() as (agent, remote):
        installation = Installation(agent, remote, settings)
        await installation.remove()
    return installation.done
