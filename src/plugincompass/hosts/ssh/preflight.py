"""What set-up makes sure of before it changes anything."""

from plugincompass.hosts.ssh import wp_config
from plugincompass.hosts.ssh.agent import Agent, start_agent
from plugincompass.hosts.ssh.remote import Remote
from plugincompass.models.problems import HostError
from plugincompass.models.settings import Settings


def unsupported(cause: str, remedy: str) -> HostError:
    return HostError("layout_unsupported", f"{cause} The host was left as it is.", remedy)


def will_convert(remote: Remote, settings: Settings) -> bool:
    """WordPress in a folder of its own needs other rewrite rules as a network, for its own site."""
    if remote.is_network or settings.multisite is False:
        return False
    if remote.has_own_folder and settings.multisite:
        raise unsupported(
            "Set-up cannot make a network of a WordPress that has a folder of its own.",
            "Unset TEST_WP_MULTISITE to test on single sites, or make it a network yourself.",
        )
    return not remote.has_own_folder


async def require_supported(agent: Agent, remote: Remote, settings: Settings) -> None:
    config = (await agent.read(remote.config_file) or b"").decode(errors="surrogateescape")
    # Raises if our lines have no place in it.
    wp_config.with_hooks(config, "gate.php")
    async with start_agent(settings) as fresh:
        found = await fresh.call("rehearse", path=remote.core_dir, hook_mark=wp_config.HOOK_MARK)
    if "config_error" in found:
        raise unsupported(
            f"{remote.config_file} fails when a test site has set WP_HOME and other constants "
            f"before it: {found['config_error'][:300]}",
            "Make it pass over a constant that is already defined.",
        )
    if found["locked"]:
        raise unsupported(
            f"The SSH user cannot write {' or '.join(found['locked'])}.",
            "Give that user the right to, or log in as the owner of WordPress's files.",
        )
    if not found["has_theme"]:
        raise unsupported(
            "The host has no theme for test sites to use.",
            "Install one of WordPress's own themes, such as twentytwentyfive.",
        )
