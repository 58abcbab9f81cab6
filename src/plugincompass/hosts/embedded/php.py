"""Finding a PHP that can run WordPress."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from plugincompass.hosts.base import is_version
from plugincompass.hosts.conda import conda_prefix, conda_program
from plugincompass.hosts.php_code import CODE_DIR
from plugincompass.models.events import Emit
from plugincompass.models.paths import expand_home
from plugincompass.models.problems import HostError, InvalidRequest
from plugincompass.plugins.versions import PHP_NUMBER
from plugincompass.storage.locks import READY
from plugincompass.storage.processes import run_process

CONDA_PHP = "php >=8.2"
# What WordPress, WP-CLI and most plugins take for granted.
_EXPECTED = {"pdo_sqlite", "phar", "curl", "mbstring", "dom", "zip", "tokenizer", "zend opcache"}
_OLDEST = (7, 4)

_described: dict[tuple[Path, float], "Php"] = {}


@dataclass(frozen=True)
class Php:
    binary: Path
    version: str
    extensions: frozenset[str]
    # Its settings and extensions, which the sandbox must show.
    files: tuple[Path, ...]

    @property
    def is_supported(self) -> bool:
        return tuple(map(int, self.version.split("."))) >= _OLDEST


async def describe_php(program: Path) -> Php | None:
    """None if the program is no working PHP."""
    key = (program, program.stat().st_mtime)
    if key not in _described:
        argv = [program, CODE_DIR / "embedded/describe.php"]
        done = await run_process(argv, env={"PATH": "/usr/bin:/bin"}, cwd=CODE_DIR, seconds=60)
        try:
            told = json.loads(done.stdout.rpartition("\n")[2])
        except ValueError:
            return None
        _described[key] = Php(
            Path(told["binary"]).resolve(),
            told["version"],
            frozenset(told["extensions"]),
            # conda pads the paths that it patches into a program with NULs.
            tuple(Path(file.partition("\0")[0]) for file in told["files"]),
        )
    return _described[key]


async def php_on_path(name: str = "php") -> Php | None:
    program = shutil.which(name)
    php = await describe_php(Path(program).absolute()) if program else None
    return php if php and php.is_supported and php.extensions >= _EXPECTED else None


async def php_from_conda(cache: Path, spec: str, emit: Emit) -> Php:
    folder = await conda_program(cache, spec, emit)
    php = await describe_php(folder / "php")
    if php is None:
        raise HostError(
            "php_unusable",
            f"The PHP in {folder} does not start.",
            "Delete that install and run again, or put a PHP with pdo_sqlite on PATH.",
        )
    return php


async def find_php(wanted: str | None, cache: Path, emit: Emit) -> Php:
    """`wanted` is a version, such as 8.1, or the path of a program."""
    if wanted is None:
        return await php_on_path() or await php_from_conda(cache, CONDA_PHP, emit)
    if not re.fullmatch(PHP_NUMBER, wanted):
        program = shutil.which(expand_home(wanted).absolute() if "/" in wanted else wanted)
        php = await describe_php(Path(program).absolute()) if program else None
        if not php:
            raise _unavailable(f"{wanted!r} is neither a version nor a working php program.")
        if not php.is_supported:
            raise _unavailable(f"{wanted} is PHP {php.version}, which is too old.")
        return php
    if (*map(int, wanted.split(".")), 99) < _OLDEST:
        raise _unavailable(f"PHP {wanted} is too old.")
    for name in (f"php{wanted}", "php"):
        if (php := await php_on_path(name)) and is_version(php.version, wanted):
            return php
    spec = f"php {wanted}.*"
    php = await php_from_conda(cache, spec, emit)
    if not is_version(php.version, wanted):
        # Version 0.1 kept the newest PHP in the folder that is meant for 8.2.
        (conda_prefix(cache, spec) / READY).unlink(missing_ok=True)
        php = await php_from_conda(cache, spec, emit)
    return php


def _unavailable(cause: str) -> InvalidRequest:
    hint = "Set php_version to 7.4, to 8.0 or a later release, or to the path of such a php."
    return InvalidRequest("version_unavailable", cause, hint)
