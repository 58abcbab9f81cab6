"""A complete PHP from the distribution's packages."""

import re
from pathlib import Path

from plugincompass.hosts.embedded.php import Php, describe_php
from plugincompass.hosts.packages.install import Software, install, library_folders
from plugincompass.hosts.packages.suites import Suite
from plugincompass.models.events import Emit

_PARTS = "cli fpm bcmath curl gd intl mbstring mysql opcache sqlite3 xml zip"
# These builds have no time zones of their own.
_TIME_ZONES = Path("/usr/share/zoneinfo/UTC")


async def packaged_php(suite: Suite, cache: Path, emit: Emit) -> Php | None:
    release = suite.php
    packages = tuple(f"php{release}-{part}" for part in _PARTS.split())
    programs = (f"usr/bin/php{release}", f"usr/sbin/php-fpm{release}")
    software = Software(f"PHP {release}", packages, programs, _enable_extensions)
    if not (_TIME_ZONES.exists() and (root := await install(software, cache, emit, suite))):
        return None
    converters = (folder / "gconv" for folder in library_folders(root))
    env = {
        "PHPRC": str(root / f"usr/lib/php/{release}/php.ini-production.cli"),
        "PHP_INI_SCAN_DIR": str(root / "conf.d"),
        "PLUGINCOMPASS_PHP": str(root),
        "GCONV_PATH": ":".join(map(str, filter(Path.is_dir, converters))),
    }
    return await describe_php(root / programs[0], env, (root,))


def _enable_extensions(root: Path) -> None:
    (settings := root / "conf.d").mkdir()
    extensions = next(root.glob("usr/lib/php/*/mysqli.so")).parent.relative_to(root)
    (settings / "00.ini").write_text(f'extension_dir = "${{PLUGINCOMPASS_PHP}}/{extensions}"\n')
    for file in root.glob("usr/share/php*/*/*.ini"):
        priority = re.search(r"priority=(\d+)", text := file.read_text())
        (settings / f"{priority[1] if priority else 20}-{file.name}").write_text(text)
