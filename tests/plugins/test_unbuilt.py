"""A checkout that still needs its build, told from a release that ships its manifests."""

import json

import pytest

from plugincompass.findings.unbuilt import unbuilt
from plugincompass.plugins.reading import read_plugin
from tests.support import codes

LOADS = "if ( ! file_exists( $f = __DIR__ . '/vendor/autoload.php' ) ) { return; } require $f;"
IF_THERE = "if ( file_exists( $f = __DIR__ . '/vendor/autoload.php' ) ) { require $f; }"
OPTIONAL = IF_THERE + r" if ( class_exists( 'League\Csv\Reader' ) ) { csv(); }"
BLOCK = "add_action( 'init', fn() => register_block_type( __DIR__ . '/build' ) );"
NEEDS = {"composer.json": json.dumps({"require": {"php": ">=7.4", "league/csv": "^9"}})}
MAPS = {"composer.json": json.dumps({"autoload": {"psr-4": {"A\\": "src"}}})}
BUILDS = {"package.json": "\ufeff" + json.dumps({"scripts": {"build": "wp-scripts build"}})}


@pytest.mark.parametrize(
    ("code", "files", "command"),
    [
        (LOADS, NEEDS, "`composer install`"),
        (IF_THERE, NEEDS, "`composer install`"),
        (OPTIONAL, MAPS, "`composer install`"),
        (OPTIONAL, NEEDS | {"src/a.php": "<?php class Reader {}"}, "`composer install`"),
        (LOADS, MAPS | {".distignore": "composer.json"}, "`composer install`"),
        (BLOCK, BUILDS, "`npm install && npm run build`"),
        (
            "plugins_url( 'assets/dist/a.js', __FILE__ );",
            BUILDS | {"yarn.lock": ""},
            "yarn run build",
        ),
        (LOADS + BLOCK, NEEDS | BUILDS, "`composer install` and `npm install"),
    ],
)
def test_the_missing_step_is_named(make_plugin, code, files, command):
    finding = unbuilt(read_plugin(make_plugin(code, files=files))).finding()
    assert command in finding.hint
    assert (finding.file, finding.line) == ("sample.php", 6)


@pytest.mark.parametrize(
    ("code", "files"),
    [
        (LOADS, NEEDS | {"vendor/autoload.php": ""}),
        (OPTIONAL, NEEDS),
        (OPTIONAL + r"class Own {} class_exists( 'My\Own' );", NEEDS),
        (LOADS, NEEDS | {"prefixed/autoload.php": ""}),
        (LOADS, {"composer.json": json.dumps({"require-dev": {"phpunit/phpunit": "*"}})}),
        (f"{LOADS} spl_autoload_register( 'a' );", MAPS),
        (LOADS, {"composer.json": "[1"}),
        ("", NEEDS | BUILDS | {"tests/bootstrap.php": f"<?php {LOADS}"}),
        (BLOCK, BUILDS | {"build/block.json": "{}"}),
        (BLOCK, BUILDS | {"build/block.json": "{}", ".distignore": "build"}),
        ("require WP_PLUGIN_DIR . '/other/dist/a.php'; includes_url( 'js/dist/a.js' );", BUILDS),
        ("$a = MY_URL . 'a.js'; $b = 'https://cdn.example.com/dist/b.js';", BUILDS),
    ],
)
def test_a_plugin_that_needs_no_step_is_let_through(make_plugin, code, files):
    assert unbuilt(read_plugin(make_plugin(code, files=files))) is None


async def test_a_plugin_that_would_only_return_does_not_pass(run, make_plugin):
    result = await run(plugin := make_plugin(LOADS, files=NEEDS))
    assert (result.status, codes(result.errors)) == ("failed", ["plugin_not_built"])
    accepted = await run(plugin, ignore=[{"code": "plugin_not_built", "reason": "Optional."}])
    assert (accepted.status, codes(accepted.ignored)) == ("passed", ["plugin_not_built"])
