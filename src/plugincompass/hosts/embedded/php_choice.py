"""Choosing a PHP for a run: a complete one if this machine can have it, or else the best at hand."""

import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from plugincompass.hosts.base import Platform, is_version
from plugincompass.hosts.conda import conda_prefix, conda_program
from plugincompass.hosts.embedded.packaged_php import packaged_php
from plugincompass.hosts.embedded.php import OLDEST, Php, describe_php
from plugincompass.hosts.packages.suites import suites
from plugincompass.models.events import Emit
from plugincompass.models.paths import expand_home
from plugincompass.models.problems import HostError, InvalidRequest
from plugincompass.plugins.versions import PHP_NUMBER, compare_versions
from plugincompass.storage.locks import READY

CONDA_PHP = "php >=8.2"


async def find_php(platform: Platform, cache: Path, emit: Emit) -> Php:
    if not (wanted := platform.php):
        return await _at_least(platform.least_php or "0", cache, emit)
    if not re.fullmatch(PHP_NUMBER, wanted):
        return await _named_program(wanted)
    if (*map(int, wanted.split(".")), 99) < OLDEST:
        raise _unavailable(f"PHP {wanted} is too old.")

    def fits(version: str) -> bool:
        return is_version(version, wanted) or is_version(wanted, version)

    php = await _best(fits, [f"php{wanted}", "php"], cache, emit)
    spec = f"php {wanted}.*"
    if not fits((php := php or await _from_conda(spec, cache, emit)).version):
        # Version 0.1 kept the newest PHP in the folder that is meant for 8.2.
        (conda_prefix(cache, spec) / READY).unlink(missing_ok=True)
        php = await _from_conda(spec, cache, emit)
    return php


async def _at_least(least: str, cache: Path, emit: Emit) -> Php:
    def fits(version: str) -> bool:
        return compare_versions(f"{version}.99", least) >= 0

    if php := await _best(fits, ["php", *(f"php8.{minor}" for minor in range(10))], cache, emit):
        return php
    if least == "0":
        return await _from_conda(CONDA_PHP, cache, emit)
    with suppress(HostError):
        if fits((php := await _from_conda(CONDA_PHP, cache, emit)).version):
            return php
    # The run then names the header that no PHP meets.
    return await _at_least("0", cache, emit)


async def _best(
    fits: Callable[[str], bool], names: list[str], cache: Path, emit: Emit
) -> Php | None:
    """`fits` takes a version, or a release of which some version may do."""
    incomplete = None
    for program in filter(None, map(shutil.which, names)):
        php = await describe_php(Path(program).absolute())
        if php and php.is_usable and fits(php.version):
            if php.fpm and not php.lacking:
                return php
            incomplete = incomplete or php
    for suite in suites():
        if fits(suite.php):
            php = await packaged_php(suite, cache, emit)
            if php and fits(php.version):
                return php
            # Without a mirror, the other releases would only fail in the same way.
            if not php:
                break
    return incomplete


async def _named_program(wanted: str) -> Php:
    program = shutil.which(expand_home(wanted).absolute() if "/" in wanted else wanted)
    php = await describe_php(Path(program).absolute()) if program else None
    if not php:
        raise _unavailable(f"{wanted!r} is neither a version nor a working php program.")
    if not php.is_supported:
        raise _unavailable(f"{wanted} is PHP {php.version}, which is too old.")
    return php


async def _from_conda(spec: str, cache: Path, emit: Emit) -> Php:
    folder = await conda_program(cache, spec, emit)
    if not (php := await describe_php(folder / "php")):
        raise HostError(
            "php_unusable",
            f"The PHP in {folder} does not start.",
            "Delete that install and run again, or put a PHP with pdo_sqlite on PATH.",
        )
    return php


def _unavailable(cause: str) -> InvalidRequest:
    hint = "Set php_version to 7.4, to 8.0 or a later release, or to the path of such a php."
    return InvalidRequest("version_unavailable", cause, hint)
