"""What a fleet's callers and workers share. Imported only when TEST_TEMPORAL_ADDRESS is set."""

from importlib.util import find_spec

from plugincompass.models.problems import InvalidRequest

if not (find_spec("temporalio") and find_spec("obstore")):
    raise InvalidRequest(
        "fleet_not_installed",
        "A fleet needs packages that are not installed.",
        "Install PluginCompass with its extra, as in pip install '.[fleet]', or unset "
        "TEST_TEMPORAL_ADDRESS.",
    )
