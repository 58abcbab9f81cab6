"""The cache holds what was asked for, whole, or nothing."""

import json
import shutil
import subprocess
import sys

import pytest

from plugincompass.hosts.base import Platform
from plugincompass.hosts.conda import conda_prefix
from plugincompass.hosts.embedded import php_choice as php
from plugincompass.hosts.embedded.damage import build_whole
from plugincompass.models.events import ignore_event
from plugincompass.models.problems import HostError
from plugincompass.models.result import Environment
from plugincompass.run.versions import require_platform
from plugincompass.storage.locks import READY
from tests.support import CACHE


def test_each_request_has_a_folder_of_its_own(tmp_path):
    assert conda_prefix(tmp_path, php.CONDA_PHP) != conda_prefix(tmp_path, "php 8.2.*")


@pytest.mark.server
async def test_a_cached_php_of_another_version_is_installed_again(tmp_path, monkeypatch):
    prefix, installs = conda_prefix(tmp_path, "php 7.4.*"), [php.CONDA_PHP, "php 7.4.*"]
    prefix.mkdir(parents=True)
    (prefix / READY).touch()

    async def cached_or_installed(cache, spec, emit):
        return conda_prefix(CACHE, installs[not (prefix / READY).exists()]) / "bin"

    monkeypatch.setattr(php, "conda_program", cached_or_installed)
    assert (await php.find_php(Platform("7.4"), tmp_path, ignore_event)).version.startswith("7.4.")


@pytest.mark.parametrize(
    "asked", [Platform(php="8.2"), Platform(wordpress="6.4"), Platform(database="mysql")]
)
def test_a_site_that_runs_something_else_is_refused(asked):
    versions = {"php": "8.20.1", "wordpress": "6.5.4", "database": "SQLite 3.40"}
    site = Environment(host="embedded", isolation="single", sandbox="none", **versions)
    require_platform(Platform("8.20", "6.5.4", "sqlite"), site)
    with pytest.raises(HostError, match="was not tested"):
        require_platform(asked, site)


async def test_a_wordpress_that_lost_a_file_is_laid_out_again(tmp_path):
    builds = []

    async def build(folder):
        builds.append(folder)
        (folder / "wordpress").mkdir()
        (folder / "wordpress/index.php").touch()

    for _ in range(2):
        folder = await build_whole(tmp_path / "release", build)
    assert len(builds) == 1
    (folder / "wordpress/index.php").unlink()
    await build_whole(folder, build)
    assert (folder / "wordpress/index.php").exists()


@pytest.mark.server
@pytest.mark.parametrize("part", ["state", "cache/templates"])
def test_a_full_disk_is_named_and_leaves_nothing(settings, cli_env, make_plugin, part):
    full = (settings.home / part).resolve()
    full.mkdir(parents=True, exist_ok=True)
    small = [shutil.which("bwrap"), "--dev-bind", "/", "/", "--size", "65536", "--tmpfs", full]
    line = '"$0" -m plugincompass test "$1" --json; find "$2" -mindepth 1 -maxdepth 1 -type d >&2'
    done = subprocess.run(
        [*small, "sh", "-c", line, sys.executable, make_plugin(), full],
        env=cli_env | {"TEST_MIN_FREE_DISK": "0"},
        capture_output=True,
        text=True,
    )
    (error,) = json.loads(done.stdout)["errors"]
    assert (error["code"], part.rpartition("/")[2] in error["message"]) == ("disk_full", True)
    assert "Traceback" not in done.stderr
    assert "/templates/" not in done.stderr
