"""The host's two PHPs: the one on its command line, and the one that serves its sites."""

from plugincompass.hosts.base import new_site_id
from plugincompass.hosts.basic_auth import authorization_of, password_needed
from plugincompass.hosts.ssh.agent import Agent
from plugincompass.hosts.ssh.remote import Remote
from plugincompass.models.problems import HostError
from plugincompass.models.settings import Settings


def wp_cli_command(remote: Remote, settings: Settings) -> list[str]:
    """A script that wraps WP-CLI chooses its own PHP, by WP_CLI_PHP or the PATH."""
    if remote.wp_cli_entry:
        return [remote.php_program, remote.wp_cli_entry]
    php = [remote.php_program] if settings.php and remote.wp_cli_is_php else []
    return [*php, str(remote.wp_cli)]


def php_environment(remote: Remote, settings: Settings) -> dict[str, str]:
    return {"WP_CLI_PHP": remote.php_program} if settings.php else {}


async def ask_site_php(agent: Agent, remote: Remote, settings: Settings) -> str:
    """The host remembers the answer for some minutes, and gives it in its greeting."""
    site, authorization = new_site_id(), authorization_of(settings)
    url, base_url = remote.site_url(settings, site), remote.base_url(settings)
    answer = await agent.call("site_php", site=site, url=url, authorization=authorization)
    if answer["version"]:
        remote.site_php = str(answer["version"])
        return remote.site_php
    if answer["status"] == 401:
        raise password_needed(base_url, authorization)
    got = f"HTTP {answer['status']}" if answer["status"] else "no answer"
    raise HostError(
        "web_routing",
        f"The host got {got} from a test site under {base_url}.",
        "Check that the web server and PHP are running, that the rewrite rules which "
        "`plugincompass host setup` gives are in place, and that the host can resolve its own name.",
    )
