import json
from pathlib import Path

import pytest
from hypothesis import given

from plugincompass.models.problems import InvalidRequest
from plugincompass.models.request import parse_request
from plugincompass.plugins.spec_file import parse_spec
from plugincompass.reports.ignore_list import with_entries
from plugincompass.run.baseline import baseline_entries
from plugincompass.run.unused_ignores import unused_ignores
from tests.front_ends.support import run_cli
from tests.front_ends.test_reports import ENVIRONMENT, printed, quick, result

PATH = Path("plugincompass.yml")
NEW = {"code": "php_warning", "file": "a.php", "reason": "Old: it # stays"}
SPECS = [
    "",
    "# Only a comment",
    "---\n# Nothing yet\n",
    "strict: true # Why\n# The end",
    "  strict: true\n...\n",
    "setup:\n  - |\n    wp option get home",
    "ignore:\nstrict: true\n",
    "ignore:   # None yet\nstrict: true\n",
    "ignore:\n  - code: hang\n    reason: Slow # Truly\n\n# Next\nphp_version: 8.10\n",
    "ignore:\n- {code: hang, reason: é}\nstrict: true",
    "ignore:\n    - code: hang\n      reason: |\n        Slow\n# Next\nstrict: true\n",
    "ignore:\n  - code: hang\n    reason: |\n      Slow",
    "ignore: [{code: hang, reason: Slow}] # Few\n",
    '{\n\t"php_version": 8.10\n}\n',
    '{"ignore": []}',
    "{}",
]


def is_within(part, whole):
    rest = iter(whole)
    return all(byte in rest for byte in part)


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_entries_are_added_and_nothing_else_changes(spec, mark, ending):
    old = (mark + spec.replace("\n", ending)).encode()
    new = with_entries(old, PATH, [NEW])
    before, after = parse_spec(old, PATH), parse_spec(new, PATH)
    after["ignore"].remove(NEW)
    assert after == before | {"ignore": before.get("ignore") or []}
    assert is_within(old, new)
    assert new.startswith(mark.encode())
    if b"\r\n" in old:
        assert new.count(b"\n") == new.count(b"\r\n")


@pytest.mark.parametrize("empty", ["[]", "~", "null"])
def test_an_empty_list_is_filled_below_its_comment(empty):
    new = with_entries(f"ignore: {empty} # Few\n".encode(), PATH, [{"code": "a", "reason": "b"}])
    assert new == b"ignore: # Few\n  - code: a\n    reason: b\n"


@quick
@given(printed)
def test_any_text_is_read_back_as_it_was(text):
    entry = NEW | {"file": f"a{text}", "reason": f"{text}."}
    assert parse_spec(with_entries(b"strict: true\n", PATH, [entry]), PATH)["ignore"] == [entry]


def test_a_list_that_another_key_shares_is_refused():
    with pytest.raises(InvalidRequest, match="cannot be extended"):
        with_entries(b"setup: &both [a]\nignore: *both\n", PATH, [NEW])


def thorough(**fields):
    run = result(**{"status": "passed", "audit": {}, "environment": ENVIRONMENT} | fields)
    run._is_thorough = True
    return run


def unused(run, entry=NEW, **keys):
    return len(unused_ignores(parse_request({"plugin_path": "a", "ignore": [entry], **keys}), run))


def test_an_entry_is_reported_only_by_a_run_that_could_have_found_it():
    found = {"code": "php_warning", "file": "a.php", "message": "", "source": "plugin"}
    crash = found | {"code": "php_fatal", "category": "crash"}
    in_browser = thorough(test_results={"mode": "both"})
    assert unused(thorough()) == 1
    assert unused(thorough(ignored=[found])) == 0
    assert unused(result(runs=[thorough(), thorough(ignored=[found])])) == 0
    assert unused(thorough(), audit=False) == 0
    assert unused(thorough(audit={"disabled": ["cron"]})) == 0
    assert unused(thorough(status="failed", errors=[crash])) == 0
    assert unused(result("passed", audit={})) == 0
    for entry in (NEW | {"code": "js_exception"}, NEW | {"found_with": ["browser"]}):
        assert (unused(thorough(), entry), unused(in_browser, entry)) == (0, 1)


def test_an_entry_says_which_version_found_it_and_no_scenario_is_accepted():
    found = {"code": "php_fatal", "file": "a.php", "message": "", "source": "plugin"}
    errors = [found, found | {"line": 9}, found | {"code": "scenario_failed"}]
    old = thorough(errors=errors, environment=ENVIRONMENT | {"php": "7.4.33"})
    request = parse_request({"plugin_path": "a", "php_version": ["7.4", "8.2"]})
    (entry,) = baseline_entries(request, result(runs=[thorough(), old]), "Old")
    assert entry["found_with"] == ["php 7.4"]
    assert unused(thorough(), entry) == 0


def test_a_baseline_passes_today_and_tells_when_a_fault_is_mended(cli_env, make_plugin, tmp_path):
    spec = "\ufeff# Ours\r\nstrict: true\r\n".encode()
    echoes = "<?php add_shortcode('hours', function () { echo 'Open'; });"
    code = "require __DIR__ . '/a.php'; add_action('wp_footer', function () { echo $unset; });"
    plugin = make_plugin(code, files={"a.php": echoes})
    (plugin / PATH).write_bytes(spec)
    done = run_cli(cli_env, "baseline", plugin, cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert "shortcode_echoes a.php" in done.stdout
    assert (plugin / PATH).read_bytes().startswith(spec + b"ignore:\r\n")

    (plugin / "a.php").write_text(echoes.replace("echo", "return"))
    after = json.loads(run_cli(cli_env, "test", plugin, "--json", cwd=tmp_path).stdout)
    assert after["status"] == "passed"
    assert [finding["file"] for finding in after["ignored"]] == ["sample.php"]
    (warning,) = after["warnings"]
    assert warning["code"] == "ignore_unused"
    assert "shortcode_echoes in a.php" in warning["message"]


@pytest.mark.parametrize("command", ["baseline", "init"])
def test_a_plugin_that_cannot_start_gets_no_file(cli_env, make_plugin, tmp_path, command):
    plugin = make_plugin("not_defined();")
    done = run_cli(cli_env, command, plugin, cwd=tmp_path)
    assert done.returncode == 1
    assert "Nothing was written" in done.stderr
    assert not (plugin / PATH).exists()
