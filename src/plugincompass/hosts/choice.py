"""Which host the settings name."""

from plugincompass.hosts.base import Host
from plugincompass.hosts.embedded.host import EmbeddedHost
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.settings import Settings


def choose_host(settings: Settings) -> Host:
    if settings.temporal_address:
        raise InvalidRequest(
            "sites_on_workers",
            "A fleet's sites are on its workers' hosts.",
            "Use `plugincompass sites` where the worker runs, with TEST_TEMPORAL_ADDRESS empty.",
        )
    if settings.host:
        # asyncssh takes a third of a second to import.
        from plugincompass.hosts.ssh.host import SshHost

        return SshHost(settings)
    return EmbeddedHost(settings)
