"""Whether a site really runs on what was asked for."""

import re

from plugincompass.hosts.base import Platform, is_version
from plugincompass.models.problems import HostError
from plugincompass.models.result import Environment
from plugincompass.plugins.versions import PHP_NUMBER, WORDPRESS_NUMBER, release_name


def require_platform(asked: Platform, site: Environment) -> None:
    """A path, or `latest`, names no version to compare with."""
    if asked.php and re.fullmatch(PHP_NUMBER, asked.php) and not is_version(site.php, asked.php):
        raise _mismatch(f"PHP {asked.php}", f"PHP {site.php}")
    if asked.wordpress and re.fullmatch(WORDPRESS_NUMBER, asked.wordpress):
        wanted = release_name(asked.wordpress).lower()
        if not is_version(site.wordpress.lower().removesuffix("-src"), wanted):
            raise _mismatch(f"WordPress {asked.wordpress}", f"WordPress {site.wordpress}")
    if asked.database != "auto" and site.database.startswith("SQLite") != (
        asked.database == "sqlite"
    ):
        raise _mismatch(asked.database, site.database)


def _mismatch(asked: str, actual: str) -> HostError:
    return HostError(
        "version_mismatch",
        f"The request asks for {asked}, and the site runs {actual}. The plugin was not tested.",
        "Ask for what the host has, or name your own copy by its path.",
    )
