"""Puts a suite on a site, and starts PHPUnit there."""

import asyncio
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from plugincompass.checks.suites.files import OWN_PHPUNIT, POLYFILLS, WORDPRESS, from_environment
from plugincompass.hosts.base import Site
from plugincompass.plugins.bundle import Bundle
from plugincompass.storage.processes import Completed

NO_PHPUNIT = 127
_PARCEL = "plugincompass-suite"
_SCRIPT = """
mv "../{parcel}" "$TMPDIR/suite" && cp -R "$TMPDIR/suite/plugin/." . || exit 1
{libraries}
export WP_PHPUNIT__DIR="$WP_TESTS_DIR"
export WP_PHPUNIT__TESTS_CONFIG="$PLUGINCOMPASS_CODE/phpunit/config.php"
if [ -d "$WP_TESTS_DIR" ]; then
    echo '<?php require getenv( "PLUGINCOMPASS_CODE" ) . "/phpunit/config.php";' \\
        > "$WP_TESTS_DIR/wp-tests-config.php"
    # Many bootstraps look only here. The sandbox has a /tmp of its own.
    ln -s "$WP_TESTS_DIR" /tmp/wordpress-tests-lib
fi
phpunit={own}
[ -f "$phpunit" ] || phpunit=$(command -v phpunit) || exit {no_phpunit}
php -d memory_limit=1G -d opcache.enable_cli=0 -d include_path=.:/usr/share/php \\
    -d 'auto_prepend_file=${{PLUGINCOMPASS_CODE}}/phpunit/prepend.php' \\
    "$phpunit" --configuration {configuration} --colors=never --no-coverage \\
    --log-junit "$TMPDIR/junit.xml" --log-teamcity "$TMPDIR/progress.txt" 2>&1
"""


@dataclass(frozen=True)
class SuiteRun:
    done: Completed
    junit: str
    progress: str
    # The plugin's folder on the site.
    folder: str
    # The variables of the libraries that were not to be had.
    missing: list[str]


async def run_suite(
    site: Site, plugin: Bundle, files: Mapping[str, bytes], configuration: str, seconds: float
) -> SuiteRun:
    folder = f"{site.facts.content_dir}/plugins/{plugin.slug}"
    parcel = {f"plugin/{name}": content for name, content in files.items()}
    exports, missing = [], []
    for library in (WORDPRESS, POLYFILLS):
        if f"{library.vendor_folder}/{library.mark}" in files:
            exports.append(f'export {library.variable}="$PWD/{library.vendor_folder}"')
        elif copy := await asyncio.to_thread(from_environment, library):
            parcel |= {f"{library.variable}/{name}": content for name, content in copy.items()}
            exports.append(f'export {library.variable}="$TMPDIR/suite/{library.variable}"')
        else:
            missing.append(library.variable)
    await site.deploy(Bundle(_PARCEL, "", {}, parcel))
    script = _SCRIPT.format(
        parcel=_PARCEL,
        libraries="\n".join(exports),
        own=OWN_PHPUNIT,
        no_phpunit=NO_PHPUNIT,
        configuration=shlex.quote(configuration),
    )
    env = {"PLUGINCOMPASS_ABSPATH": f"{site.facts.core_dir}/"}
    done = await site.run(f"cd {shlex.quote(folder)} || exit 1{script}", env, seconds)
    junit = await site.run('cat "$TMPDIR/junit.xml"', {}, 30)
    progress = await site.run('cat "$TMPDIR/progress.txt"', {}, 30)
    return SuiteRun(done, junit.stdout, progress.stdout, folder, missing)
