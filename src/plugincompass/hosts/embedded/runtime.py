"""Everything that an embedded site runs on."""

import hashlib
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from plugincompass.hosts.base import Platform
from plugincompass.hosts.embedded.archive import fetch_archive
from plugincompass.hosts.embedded.mysql import MysqlServer, find_mysql, mysql_unavailable
from plugincompass.hosts.embedded.php import Php, find_php
from plugincompass.hosts.embedded.release import find_release, version_in
from plugincompass.hosts.php_code import CODE_DIR, code_digest
from plugincompass.hosts.sandbox.base import Sandbox
from plugincompass.hosts.sandbox.choice import find_sandbox
from plugincompass.models.events import Emit
from plugincompass.models.problems import HostError
from plugincompass.models.settings import Settings


@dataclass(frozen=True)
class Runtime:
    php: Php
    sandbox: Sandbox
    # Holds `sqlite` and `wp-cli`.
    tools: Path
    # Holds `wordpress` and its `wp-content`.
    release: Path
    # None: SQLite.
    mysql: MysqlServer | None

    @property
    def core(self) -> Path:
        return self.release / "wordpress"

    @property
    def shared_code(self) -> list[Path]:
        return list(dict.fromkeys([self.tools, self.release, CODE_DIR]))

    @property
    def readable(self) -> list[Path]:
        install = self.php.binary.parent.parent
        # A PHP in ~/bin must not bring the home folder with it.
        parts = [self.php.binary, *(install / name for name in ("lib", "ssl", "share/icu"))]
        return [*self.shared_code, *parts, *self.php.files]

    @property
    def wordpress_version(self) -> str:
        return version_in(self.core)

    def template_name(self, recipe_key: str, multisite: bool) -> str:
        php = (self.php.binary, self.php.version, sorted(self.php.extensions))
        database = self.mysql and (self.mysql.program, self.mysql.program.stat().st_mtime)
        layout = (self.shared_code, self.sandbox.has_mounts, multisite)
        parts = (php, layout, code_digest(), database, recipe_key)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@asynccontextmanager
async def open_runtime(
    settings: Settings, platform: Platform, emit: Emit
) -> AsyncIterator[Runtime]:
    """Fetches what the cache lacks."""
    cache = settings.cache_dir
    mysql = find_mysql() if platform.database == "mysql" else None
    async with AsyncExitStack() as held:
        sandbox = await find_sandbox(settings, emit)
        php = await find_php(platform.php, cache, emit)
        _require_driver(php, mysql)
        tools = await fetch_archive(cache, php, emit)
        release = await find_release(platform.wordpress, tools, settings, held, emit)
        yield Runtime(php, sandbox, tools, release, mysql)


def _require_driver(php: Php, mysql: MysqlServer | None) -> None:
    if mysql and "mysqli" not in php.extensions:
        raise mysql_unavailable(f"PHP {php.version} at {php.binary} lacks the mysqli extension.")
    if not mysql and "pdo_sqlite" not in php.extensions:
        raise HostError(
            "php_unusable",
            f"PHP {php.version} at {php.binary} lacks the pdo_sqlite extension.",
            "Install it (on Debian: php-sqlite3), or set database to mysql.",
        )
