"""doctor, cleanup, sites and host, as a user runs them against the embedded host."""

import json
import re
import signal
import subprocess

import httpx
import pytest

from plugincompass.models.health import Check, Health
from plugincompass.reports.host_text import render_setup
from tests.front_ends.support import COMMAND, run_cli


@pytest.fixture
def cli(cli_env, tmp_path):
    return lambda *arguments, **env: run_cli({**cli_env, **env}, *arguments, cwd=tmp_path)


def test_a_kept_site_is_listed_opened_and_deleted(cli, cli_env, make_plugin, tmp_path):
    summary = cli("test", make_plugin(), "--no-audit").stdout
    (site_id,) = re.findall(r"plugincompass sites open (\S+)", summary)
    assert cli("cleanup").stdout == "Nothing has expired.\n"
    assert [site["id"] for site in json.loads(cli("sites", "list", "--json").stdout)] == [site_id]
    assert re.search(rf"{site_id} +sample", cli("sites", "list").stdout)

    argv = [*COMMAND, "sites", "open", site_id]
    with subprocess.Popen(argv, env=cli_env, cwd=tmp_path, stdout=subprocess.PIPE) as serving:
        try:
            link = serving.stdout.readline().decode().strip()
            page = httpx.get(link, follow_redirects=True, trust_env=False, timeout=60)
        finally:
            serving.send_signal(signal.SIGINT)
    assert (page.status_code, serving.returncode) == (200, 0)
    assert "wp-admin-bar-logout" in page.text

    deleted = cli("sites", "delete", "test-000000000000", site_id)
    assert (deleted.returncode, deleted.stdout) == (2, f"Deleted {site_id}\n")
    assert cli("sites", "list").stdout == "There are no test sites.\n"


@pytest.mark.server
def test_doctor_exits_as_its_json_says(cli):
    done = cli("doctor", "--json")
    assert (done.returncode, json.loads(done.stdout)["ok"]) == (0, True)


@pytest.mark.server
def test_doctor_checks_each_part_and_warns_of_a_browser_that_does_not_start(cli):
    def states(**env):
        checks = json.loads(cli("doctor", "--json", **env).stdout)["checks"]
        return {check["name"]: check["status"] for check in checks}

    parts = dict.fromkeys(("php", "database", "web_server", "sandbox", "browser"), "ok")
    assert parts.items() <= states().items()
    assert (parts | {"browser": "warning"}).items() <= states(
        TEST_BROWSER_PATH="/bin/false"
    ).items()


def test_doctor_gives_json_for_a_bad_setting(cli):
    done = cli("doctor", "--json", TEST_MAX_CONCURRENT="many")
    assert (done.returncode, json.loads(done.stdout)["ok"]) == (2, False)


@pytest.mark.parametrize("command", ["setup", "teardown"])
def test_host_commands_need_a_host(cli, command):
    done = cli("host", command)
    assert done.returncode == 2
    assert "TEST_WP_HOST" in done.stderr


def test_teardown_without_a_terminal_is_declined_before_it_connects(cli):
    done = cli("host", "teardown", TEST_WP_HOST="host.invalid")
    assert done.returncode == 2
    assert "Pass --yes" in done.stderr


def test_rules_and_cron_line_can_be_copied_whole():
    rules, cron = f"location ~ ^/[a-z]+ {{\n    {'x' * 200};\n}}", f"*/10 * * * * {'y' * 200}"
    check = Check(name="web", status="failed", detail="404", remedy="Add the rules.")
    health = Health(checks=[check])
    text = render_setup(["Saved wp-config.php"], rules, cron, health)
    assert f"\n{rules}\n" in text
    assert f"\n{cron}\n" in text
    assert "Remedy: Add the rules." in text
