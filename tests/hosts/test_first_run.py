"""Fetching the runtime, by the real npm from its offline cache, with no PHP on PATH."""

import json
import os
import subprocess
import sys
import time

import pytest

from plugincompass.hosts.embedded import archive
from plugincompass.models.problems import HostError
from tests.support import CACHE, EXAMPLE, NPM_CACHE

COMMAND = [sys.executable, "-m", "plugincompass", "test", str(EXAMPLE), "--json", "--no-audit"]


@pytest.fixture
def bare_machine(tmp_path, cli_env):
    cache = tmp_path / "fresh/cache"
    cache.mkdir(parents=True)
    (cache / "programs").symlink_to(CACHE / "programs")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/sh").symlink_to("/bin/sh")
    return {
        **cli_env,
        "PATH": str(tmp_path / "bin"),
        "PLUGINCOMPASS_HOME": str(cache.parent),
        "npm_config_cache": str(NPM_CACHE),
        "npm_config_offline": "true",
    }


def start(env):
    return subprocess.Popen(COMMAND, env=env, stdout=subprocess.PIPE, text=True)


def result_of(process):
    return json.loads(process.communicate(timeout=300)[0])


def test_first_runs_survive_a_kill_and_each_other_and_later_ones_need_no_registry(
    bare_machine, tmp_path
):
    half_unpacked = archive.archive_dir(tmp_path / "fresh/cache") / "wordpress/wp-admin"
    with start(bare_machine) as killed:
        while not half_unpacked.exists() and killed.poll() is None:
            time.sleep(0.02)
        killed.kill()
    assert half_unpacked.exists()
    results = [result_of(process) for process in [start(bare_machine) for _ in range(3)]]
    assert [(result["status"], result["errors"]) for result in results] == [("passed", [])] * 3
    assert sum("template" in result["timings"] for result in results) == 1
    assert [found for found in results[0]["warnings"] if found["source"] != "host"] == []
    assert results[0]["environment"]["sandbox"] == "bubblewrap"
    assert "SQLite for MySQL" in results[0]["environment"]["stand_ins"]
    assert result_of(start({**bare_machine, "npm_config_cache": os.devnull}))["ok"]


def test_a_failed_download_is_an_error_with_a_remedy(bare_machine, tmp_path):
    result = result_of(start({**bare_machine, "npm_config_cache": str(tmp_path / "empty")}))
    assert (result["status"], result["errors"][0]["code"]) == ("error", "download_failed")


def test_other_bytes_than_the_pinned_ones_are_refused(tmp_path):
    (tmp_path / "package.tgz").write_bytes(b"something else")
    with pytest.raises(HostError, match="not the file"):
        archive._unpack(tmp_path / "package.tgz", tmp_path)
