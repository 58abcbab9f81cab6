"""Which host the settings name."""

from plugincompass.hosts.base import Host
from plugincompass.hosts.embedded.host import EmbeddedHost
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.settings import Settings


def choose_host(settings: Settings) -> Host:
    if settings.host or settings.temporal_address:
        raise InvalidRequest(
            "not_available",
            "This version runs on the embedded host only.",
            "Unset TEST_WP_HOST and TEST_TEMPORAL_ADDRESS.",
        )
    return EmbeddedHost(settings)
