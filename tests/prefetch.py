"""Fetch what the tests need from the package registries, so that they can run offline.

Given names, it fetches only those programs from conda-forge.
"""

import asyncio
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from plugincompass import Settings
from plugincompass.checks.browser.axe import axe_source
from plugincompass.hosts.base import Platform
from plugincompass.hosts.conda import conda_program
from plugincompass.hosts.embedded.archive import PACKAGE
from plugincompass.hosts.embedded.php import CONDA_PHP
from plugincompass.hosts.embedded.runtime import open_runtime
from plugincompass.models.events import ignore_event
from plugincompass.storage.locks import build_once
from tests.support import CACHE, DEBIAN_WORDPRESS, NPM_CACHE, OPENCODE, private_home


async def main():
    print(f"Fetching {PACKAGE} and conda-forge's programs for the tests, unless they are cached")
    # Tests of the first run fetch the package again, offline, from this copy of npm's cache.
    os.environ["npm_config_cache"] = str(NPM_CACHE)
    with TemporaryDirectory() as scratch:
        settings = Settings(home=private_home(Path(scratch, "home")))
        async with open_runtime(settings, Platform(), ignore_event):
            pass
    await fetch_programs(CONDA_PHP, "php 7.4.*", "bubblewrap", "nodejs", "temporalio-cli")
    await axe_source(CACHE)
    await build_once(DEBIAN_WORDPRESS, unpack_debians_wordpress)
    await build_once(OPENCODE, install_opencode)


async def fetch_programs(*specs):
    for spec in specs:
        await conda_program(CACHE, spec, ignore_event)


async def npm_install(folder, package, node="nodejs"):
    programs = await conda_program(CACHE, node, ignore_event)
    env = {**os.environ, "PATH": f"{programs}:{os.environ['PATH']}"}
    command = ["npm", "install", "--silent", "--no-audit", "--no-package-lock", "--prefix", "."]
    subprocess.run([*command, package], cwd=folder, env=env, check=True)


async def install_opencode(folder):
    await npm_install(folder, "opencode-ai@1.19")


async def unpack_debians_wordpress(folder):
    """Installing it would bring a web server along."""
    subprocess.run(["apt-get", "-qq", "download", "wordpress"], cwd=folder, check=True)
    subprocess.run(["dpkg", "-x", *folder.glob("*.deb"), folder], check=True)


if __name__ == "__main__":
    asyncio.run(fetch_programs(*sys.argv[1:]) if sys.argv[1:] else main())
