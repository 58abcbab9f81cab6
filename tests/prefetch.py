"""Fetch what the tests need from the package registries, so that they can run offline."""

import asyncio
import os

from plugincompass.hosts.base import Platform
from plugincompass.hosts.embedded.archive import PACKAGE
from plugincompass.hosts.embedded.conda import conda_program
from plugincompass.hosts.embedded.php import CONDA_PHP
from plugincompass.hosts.embedded.runtime import find_runtime
from plugincompass.models.events import ignore_event
from tests.support import CACHE, NPM_CACHE


async def main():
    print(f"Fetching {PACKAGE} and conda-forge's programs for the tests, unless they are cached")
    # Tests of the first run fetch the package again, offline, from this copy of npm's cache.
    os.environ["npm_config_cache"] = str(NPM_CACHE)
    await find_runtime(CACHE, Platform(), ignore_event)
    for spec in (CONDA_PHP, "bubblewrap", "nodejs"):
        await conda_program(CACHE, spec, ignore_event)


if __name__ == "__main__":
    asyncio.run(main())
