"""init, schema, explain and --watch."""

import asyncio
import json
import signal
import subprocess
import sys

import pytest
import yaml
from jsonschema import Draft202012Validator

from plugincompass.checks.registry import all_finding_types
from plugincompass.cli.watch import WAITING, snapshot
from plugincompass.reports.explanation import example_of, stored_examples
from plugincompass.reports.spec_schema import render_spec_schema
from tests.front_ends.support import COMMAND, run_cli
from tests.support import ROOT

SHOP = """
add_shortcode('hours', fn() => '<p class="shop-hours">Open since ' . time() . '</p>');
add_action('rest_api_init', fn() => register_rest_route('shop/v1', '/state', [
    'permission_callback' => '__return_true',
    'callback' => fn() => ['state' => 'trading', 'now' => microtime()],
]));
add_action('admin_init', fn() => register_setting('shop', 'shop_name', 'sanitize_text_field'));
add_action('admin_menu', fn() => add_options_page('Shop', 'Shop', 'manage_options', 'shop', function () {
    echo '<h1>Corner settings</h1><form method="post" action="options.php">';
    settings_fields('shop');
    echo '<input name="shop_name" value="' . esc_attr(get_option('shop_name')) . '">';
    submit_button();
    echo '</form>';
}));
"""


@pytest.fixture
def cli(cli_env, tmp_path):
    return lambda *arguments: run_cli(cli_env, *arguments, cwd=tmp_path)


def mistakes_in(spec):
    return list(Draft202012Validator(json.loads(render_spec_schema())).iter_errors(spec))


def test_init_writes_scenarios_that_pass_and_can_fail(cli, make_plugin):
    def statuses():
        result = json.loads(cli("test", plugin, "--no-audit", "--json").stdout)
        steps = result["test_results"]["cli_tests"]["results"]
        return {step["status"] for step in steps if step["type"] in types}, result["warnings"]

    plugin, types = make_plugin(SHOP), ["admin_page", "endpoint", "shortcode", "form"]
    done = cli("init", plugin)
    assert done.returncode == 0, done.stdout
    spec = yaml.safe_load((plugin / "plugincompass.yml").read_text())
    assert {scenario["type"] for scenario in spec["test_scenarios"]} == {*types}
    assert "records what this plugin does" in (plugin / "plugincompass.yml").read_text()
    assert mistakes_in(spec) == []
    for _ in range(5):
        assert statuses() == ({"passed"}, [])

    main = plugin / "sample.php"
    for old in ("Open since", "trading", "Corner settings", 'name="shop_name'):
        main.write_text(main.read_text().replace(old, f"{old[:-3]}x"))
    assert statuses()[0] == {"failed"}


@pytest.mark.parametrize("name", ["plugincompass.yml", "plugincompass.yaml"])
def test_init_never_overwrites(cli, tmp_path, name):
    (tmp_path / name).write_text("# Mine")
    done = cli("init", ".")
    assert (done.returncode, (tmp_path / name).read_text()) == (2, "# Mine")
    assert "already exists" in done.stderr


def test_the_schema_takes_real_specs_and_refuses_mistakes(cli):
    published = (ROOT / "docs/plugincompass.schema.json").read_text()
    assert cli("schema").stdout == published
    Draft202012Validator.check_schema(json.loads(published))
    specs = [yaml.safe_load(path.read_text()) for path in ROOT.glob("examples/*/*.yml")]
    assert specs
    for spec in (*specs, {"php_version": [7.4, "8.2"]}):
        assert mistakes_in(spec) == []
    assert mistakes_in({"test_senarios": []})
    assert mistakes_in({"test_scenarios": [{"name": "A", "type": "page"}]})


def test_each_of_a_plugins_findings_has_an_example():
    kinds = all_finding_types()
    own = [kind for kind in kinds.values() if kind.source == "plugin"]
    assert [kind.code for kind in own if not example_of(kind)] == []
    assert stored_examples().keys() <= kinds.keys()


def test_a_new_process_knows_every_finding_type():
    """A type in a module that loads late would be missing from explain, SARIF and the docs."""
    program = """
import importlib, pkgutil, plugincompass
from plugincompass.checks.registry import all_finding_types
known = set(all_finding_types())
for module in pkgutil.walk_packages(plugincompass.__path__, "plugincompass."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
print(sorted(set(all_finding_types()) - known))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_explain(cli):
    said = cli("explain", "shortcode_echoes").stdout
    for part in ("prints its HTML", "add_shortcode(", "Return the HTML"):
        assert part in said
    done = cli("explain", "shortcode_echos")
    assert (done.returncode, done.stdout) == (2, "")
    assert "'shortcode_echoes'" in done.stderr


def test_the_list_of_commands_loads_none_of_their_work(cli_env, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "plugincompass"]
    done = run_cli(cli_env, "--help", cwd=tmp_path, command=command)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "plugincompass.cli.baseline" in loaded
    assert not loaded & {"pydantic", "yaml", "plugincompass.run.entry"}


def test_only_what_a_run_reads_is_watched(make_plugin):
    plugin = make_plugin(files={".distignore": "notes\n*.yml\n"})

    def is_noticed(name):
        before = snapshot(plugin, None, [plugin / "junit.xml"])
        (plugin / name).parent.mkdir(exist_ok=True)
        (plugin / name).write_text("changed")
        return snapshot(plugin, None, [plugin / "junit.xml"]) != before

    assert not any(map(is_noticed, ["junit.xml", "notes/a.md", ".git/index", ".sample.php.swp"]))
    assert all(map(is_noticed, ["sample.php", "inc/new.php", "plugincompass.yml"]))


async def test_watch_runs_again_after_each_change(cli_env, make_plugin, tmp_path):
    plugin = make_plugin("add_action('wp_head', function () { not_defined(); });")
    main, spec = plugin / "sample.php", plugin / "plugincompass.yml"
    spec.write_text("audit: [")
    command = await asyncio.create_subprocess_exec(
        *(*COMMAND, "test", plugin, "--watch", "--junit", plugin / "junit.xml"),
        env=cli_env,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )

    async def next_report():
        return (await asyncio.wait_for(command.stdout.readuntil(WAITING.encode()), 200)).decode()

    try:
        assert "INVALID" in await next_report()
        spec.write_text("audit: false")
        assert "FAILED" in await next_report()
        main.write_text(main.read_text().replace("not_defined", "time"))
        assert "PASSED" in await next_report()
    finally:
        command.send_signal(signal.SIGINT)
        rest, _ = await command.communicate()
    assert (command.returncode, rest.strip()) == (130, b"")


def test_init_names_a_theme_from_the_specs_folder(cli, make_plugin, tmp_path):
    (theme := tmp_path / "my-theme").mkdir()
    (theme / "style.css").write_text("/* Theme Name: Mine */")
    (theme / "index.php").write_text("<?php wp_head(); the_post(); the_content(); wp_footer();")
    plugin = make_plugin("add_shortcode( 'hours', fn() => 'Open daily' );")
    assert "--spec" in cli("init", plugin, "--site", "theme=./my-theme").stdout
    done = cli("test", plugin, "--no-audit", "--spec", plugin / "plugincompass.yml")
    assert done.returncode == 0, done.stdout
