"""The plugin's own plugincompass.yml, through each front end."""

import base64
import json
import shutil

import pytest
from mcp import Client

from plugincompass import run_test
from plugincompass.mcp_server.server import build_server
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.request import parse_request
from plugincompass.plugins.confinement import confine
from plugincompass.plugins.own_spec import find_own_spec, with_spec
from plugincompass.run.caller import Caller
from tests.front_ends.support import run_cli
from tests.support import with_short_limit

FAILS = {"name": "Own", "type": "custom", "wp_cli_command": "false"}
PASSES = {"name": "Asked", "type": "custom", "wp_cli_command": "true"}
LOOKS = {"name": "Look", "type": "visual", "url": "/"}


def uploading(path):
    return {"test_scenarios": [{"name": "Up", "type": "form", "url": "/", "files": {"f": path}}]}


@pytest.fixture
def plugin_with(make_plugin):
    def make(spec, *, zipped=False):
        folder = make_plugin(files={"plugincompass.yml": json.dumps(spec), "a/b.txt": "bytes"})
        return shutil.make_archive(folder, "zip", folder.parent, folder.name) if zipped else folder

    return make


def merged(plugin, **keys):
    request = parse_request({"plugin_path": plugin, **keys})
    return with_spec(request, find_own_spec(str(plugin))).with_mode_implied()


def names(result):
    steps = result["test_results"]["cli_tests"]["results"]
    return [step["name"] for step in steps if step["type"] == "custom"]


@pytest.mark.parametrize("zipped", [False, True])
def test_its_scenarios_come_first_and_once_and_other_keys_yield(plugin_with, zipped):
    spec = {"test_scenarios": [FAILS], "strict": True, "timeout": 5, "plugin_path": "/other"}
    plugin = plugin_with(spec, zipped=zipped)
    for asked in ([PASSES], [FAILS, PASSES]):
        request = merged(plugin, test_scenarios=asked, strict=False)
        assert [scenario.name for scenario in request.test_scenarios] == ["Own", "Asked"]
        assert (request.strict, request.timeout, request.plugin_path) == (False, 5, str(plugin))


def test_confining_a_request_keeps_the_specs_dependencies(plugin_with):
    plugin = plugin_with({"required_plugins": [{"plugin_slug": "helper"}]})
    request = confine(parse_request({"plugin_path": plugin}), [plugin])
    request = with_spec(request, find_own_spec(str(plugin)))
    assert [entry.plugin_slug for entry in request.required_plugins] == ["helper"]


@pytest.mark.parametrize(
    ("spec", "asked", "mode"),
    [
        ({}, {"test_scenarios": [PASSES]}, "cli"),
        ({"test_scenarios": [LOOKS]}, {}, "both"),
        ({}, {"visual_tests": [{"url": "/"}], "test_mode": None}, "both"),
        ({"test_scenarios": [LOOKS]}, {"test_mode": "cli"}, "cli"),
        ({"test_mode": "visual"}, {"test_scenarios": [LOOKS]}, "visual"),
    ],
)
def test_browser_tests_imply_both_unless_the_mode_is_given(plugin_with, spec, asked, mode):
    assert merged(plugin_with(spec), **asked).test_mode == mode


async def test_a_zips_spec_keeps_to_the_zip(plugin_with, settings):
    upload = merged(plugin_with(uploading("a/b.txt"), zipped=True)).test_scenarios[0].files["f"]
    assert (upload.name, base64.b64decode(upload.base64)) == ("b.txt", b"bytes")
    for spec, code in (
        (uploading("../sample/a/b.txt"), "invalid_upload"),
        ({"php_version": "../php"}, "own_spec_not_allowed"),
        ({"test_scenario": []}, "invalid_request"),
    ):
        result = await run_test({"plugin_path": plugin_with(spec, zipped=True)}, settings=settings)
        assert [error.code for error in result.errors] == [code]
        assert result.spec_file.endswith("sample.zip/plugincompass.yml")


@pytest.mark.parametrize("key", ["file", "value"])
@pytest.mark.parametrize(
    ("tests", "test"), [("test_scenarios", LOOKS), ("visual_tests", {"url": "/"})]
)
def test_a_zips_browser_uploads_keep_to_the_zip(plugin_with, tmp_path, key, tests, test):
    def uploaded(path):
        action = {"action": "upload", "selector": "input", key: str(path)}
        plugin = plugin_with({tests: [test | {"actions": [action]}]}, zipped=True)
        return getattr(merged(plugin), tests)[0].actions[0].file

    assert base64.b64decode(uploaded("a/b.txt").base64) == b"bytes"
    (outside := tmp_path / "outside.txt").write_text("private")
    with pytest.raises(InvalidRequest, match="is not in the zip"):
        uploaded(outside)


async def test_a_confined_callers_spec_is_confined(plugin_with, make_plugin, settings, tmp_path):
    (outside := tmp_path / "outside.yml").write_text("private_word: 1")
    (linked := make_plugin()).joinpath("plugincompass.yml").symlink_to(outside)
    specs = [
        uploading(str(outside)),
        {"upgrade_from": "../old"},
        {"php_version": "./php"},
        {"required_plugins": [{"plugin_slug": "a", "source_url": "../a"}]},
    ]
    for plugin in (linked, *map(plugin_with, specs)):
        caller = Caller(folders=(plugin,))
        result = await run_test({"plugin_path": "."}, settings=settings, caller=caller)
        assert [error.code for error in result.errors] == ["own_spec_not_allowed"]
        assert "private_word" not in result.model_dump_json()


@pytest.mark.server
async def test_a_failing_spec_fails_a_zip_everywhere(plugin_with, settings, cli_env, tmp_path):
    plugin = plugin_with({"test_scenarios": [FAILS], "audit": False}, zipped=True)
    asked = {"plugin_path": plugin, "test_scenarios": [PASSES], "audit": False}
    async with Client(build_server(lambda: settings)) as client:
        read, unread = [
            (await client.call_tool("test_plugin_external_wp", asked | more)).structured_content
            for more in ({}, {"use_spec_file": False})
        ]
    (spec := tmp_path / "ci.json").write_text(json.dumps(asked))
    own, named = (
        json.loads(run_cli(cli_env, "test", plugin, "--json", *flags, cwd=tmp_path).stdout)
        for flags in ([], ["--spec", spec])
    )
    assert [(r["status"], names(r), r["spec_file"]) for r in (read, unread, own, named)] == [
        ("failed", ["Own", "Asked"], f"{plugin}/plugincompass.yml"),
        ("passed", ["Asked"], None),
        ("failed", ["Own"], f"{plugin}/plugincompass.yml"),
        ("passed", ["Asked"], str(spec)),
    ]


@pytest.mark.server
async def test_a_failing_browser_test_needs_no_mode(run, make_plugin):
    plugin, failing = make_plugin(), {**LOOKS, "expected_text": "Nowhere on the page"}
    result = await with_short_limit(
        3000, lambda ms: run(plugin, failing, using={"browser_timeout": ms})
    )
    assert (result.status, result.test_results.mode) == ("failed", "both")
    assert result.test_results.visual_tests.failed == 1
