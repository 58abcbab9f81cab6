"""Everything that an embedded site runs on."""

import asyncio
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from plugincompass.hosts.base import Platform
from plugincompass.hosts.embedded.archive import fetch_archive
from plugincompass.hosts.embedded.php import Php, default_php
from plugincompass.hosts.embedded.sandbox import Sandbox, find_sandbox
from plugincompass.hosts.php_code import CODE_DIR, code_digest
from plugincompass.models.events import Emit


@dataclass(frozen=True)
class Runtime:
    php: Php
    sandbox: Sandbox | None
    # Holds `sqlite` and `wp-cli`.
    tools: Path
    # Holds `wordpress` and its `wp-content`.
    release: Path
    database: Literal["sqlite", "mysql"] = "sqlite"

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
        text = (self.core / "wp-includes/version.php").read_text()
        return text.partition("$wp_version = '")[2].partition("'")[0]

    def template_name(self, recipe_key: str, multisite: bool) -> str:
        php = (self.php.binary, self.php.version, sorted(self.php.extensions))
        parts = (php, self.shared_code, code_digest(), self.database, multisite, recipe_key)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


async def find_runtime(cache: Path, platform: Platform, emit: Emit) -> Runtime:
    finding_sandbox = asyncio.ensure_future(find_sandbox(cache, emit))
    try:
        php = await default_php(cache, emit)
        tools = await fetch_archive(cache, php, emit)
        return Runtime(php, await finding_sandbox, tools, tools)
    finally:
        finding_sandbox.cancel()
