"""Auto-fix on real sites: what is kept, what is written, and what the verdict then describes."""

import shutil
from pathlib import Path

import pytest

from plugincompass import run_test
from plugincompass.findings import types
from plugincompass.fixes import catalogue
from plugincompass.models.events import PhaseStarted
from tests.support import codes

ADMIN_ONLY = "add_action( 'wp', fn() => get_home_path() );"
GATEWAY = (
    "add_action( 'plugins_loaded', function () { class Mine extends WC_Payment_Gateway {} } );"
)


@pytest.mark.parametrize(
    "start", ["new Routes();", "add_action( 'plugins_loaded', fn() => new Routes() );"]
)
async def test_post_types_in_a_namespaced_class_are_flushed(run, make_plugin, start):
    routes = """<?php
namespace Shop;
class Routes {
    public function __construct() { add_action( 'init', [ $this, 'start' ] ); }
    public function start() { $this->types(); }
    private function types() { register_post_type( 'book', [ 'public' => true, 'has_archive' => true ] ); }
}
"""
    code = f"namespace Shop;\nrequire __DIR__ . '/src/Routes.php';\n{start}"
    plugin = make_plugin(code, files={"src/Routes.php": routes})
    archive = {"name": "archive", "type": "endpoint", "url": "/book/"}
    result = await run(plugin, archive, audit=True, auto_fix=True)
    assert (result.errors, [fix.applied for fix in result.fixes]) == ([], [True])


async def test_one_fix_may_uncover_the_next_and_originals_are_kept(run, make_plugin):
    plugin = make_plugin(ADMIN_ONLY + "\nadd_action( 'wp_footer', fn() => post_exists( 'a' ) );")
    before = (plugin / "sample.php").read_bytes()
    result = await run(plugin, auto_fix=True)
    assert (result.status, [fix.applied for fix in result.fixes]) == ("passed", [True, True])
    assert Path(result.artifacts_path, "originals/sample.php").read_bytes() == before
    assert (await run(plugin)).ok


async def test_a_fix_that_brings_something_new_is_not_kept(run, make_plugin):
    plugin = make_plugin(
        "add_action( 'wp', function () { $s = get_current_screen(); $s->get_help(); } );"
    )
    before = (plugin / "sample.php").read_bytes()
    result = await run(plugin, auto_fix=True)
    assert (result.status, [fix.applied for fix in result.fixes]) == ("failed", [False])
    assert (plugin / "sample.php").read_bytes() == before


@pytest.mark.parametrize("obstacle", ["zip", "read-only", "changed"])
async def test_a_fix_that_cannot_be_written_is_a_diff_and_no_pass(make_plugin, settings, obstacle):
    plugin = path = make_plugin(ADMIN_ONLY)
    main = plugin / "sample.php"
    if obstacle == "zip":
        path = shutil.make_archive(plugin, "zip", plugin)
    main.chmod(0o444 if obstacle == "read-only" else 0o644)

    def edit(event):
        if obstacle == "changed" and isinstance(event, PhaseStarted) and event.phase == "fix":
            main.write_text(main.read_text() + "// The user's own edit.\n")

    result = await run_test({"plugin_path": path, "audit": False}, settings=settings, on_event=edit)
    (fix,) = result.fixes
    assert (result.status, fix.applied, obstacle in fix.note) == ("failed", False, True)
    assert "+require_once" in fix.diff
    assert "require_once" not in main.read_text()


async def test_the_woocommerce_guard_passes_only_with_woocommerce(run, make_plugin, directory):
    plugin = make_plugin(GATEWAY)
    alone = await run(plugin, auto_fix=True)
    assert (alone.status, codes(alone.errors)) == ("error", ["dependency_unavailable"])
    assert (alone.fixes[0].applied, "admin_notices" in (plugin / "sample.php").read_text()) == (
        True,
        True,
    )
    directory.add_plugin("woocommerce", "1.0", "class WC_Payment_Gateway {}")
    works = {"name": "works", "type": "custom", "wp_cli_command": "wp eval 'new Mine();'"}
    both = await run(make_plugin(GATEWAY), works, auto_fix=True, using=directory.settings)
    assert (both.errors, [p.slug for p in both.installed_plugins]) == (
        [],
        ["sample", "woocommerce"],
    )


async def test_a_stylesheet_is_enqueued_only_where_a_test_needs_it(run, make_plugin):
    code = "add_action( 'wp_footer', fn() => print( '<p class=\"secret\">a</p>' ) );"
    plugin = make_plugin(code, files={"css/site.css": ".secret { display: none }"})
    asked = {"audit": True, "auto_fix": True}
    unrelated = {"name": "a", "type": "endpoint", "url": "/nowhere"}
    assert (await run(plugin, unrelated, **asked)).fixes == []
    wanted = {"name": "a", "type": "endpoint", "url": "/", "assertions": {"contains": ["site.css"]}}
    result = await run(plugin, wanted, **asked)
    assert (result.errors, [fix.applied for fix in result.fixes]) == ([], [True])


async def test_a_fix_that_changes_anything_else_is_dropped(run, make_plugin, monkeypatch):
    code = """
        add_shortcode( 'a', function () { echo 'a'; } );
        add_action( 'wp_footer', fn() => print( '<p>Call us</p><p>' . uniqid() . '</p>' ) );
        register_activation_hook( __FILE__, fn() => add_option( 'sample_mode', 'new' ) );
    """

    def careless(fault, plugin, result):
        cured = plugin.files["sample.php"].replace(b"echo 'a'", b"return 'a'")
        yield {"sample.php": cured.replace(b"<p>Call us</p>", b"")}
        yield {"sample.php": cured.replace(b"'new'", b"'old'")}

    monkeypatch.setattr(catalogue, "_FIXERS", [(types.SHORTCODE_ECHOES, careless)])
    shortcode = {"name": "a", "type": "shortcode", "shortcode": "a"}
    result = await run(make_plugin(code), shortcode, auto_fix=True)
    assert codes(result.errors) == ["shortcode_echoes", "scenario_failed"]
    page, stored = result.fixes
    assert (page.applied, stored.applied) == (False, False)
    assert "'Call us' is gone" in page.note
    assert "sample_mode" in stored.note


async def test_noise_does_not_drop_a_good_fix(run_on_both, make_plugin):
    code = """
        function noise() {
            $word = str_shuffle( 'ghijklmnopqrstuvwxyz' );
            return "<p id='$word'>$word " . wp_create_nonce() . ' ' . microtime() . home_url() . '</p>';
        }
        add_shortcode( 'a', function () { echo noise(); } );
        add_action( 'wp_footer', fn() => print( noise() ) );
        register_activation_hook( __FILE__, fn() => add_option( 'sample_key', noise() ) );
    """
    shortcode = {"name": "a", "type": "shortcode", "shortcode": "a"}
    result = await run_on_both(make_plugin(code), shortcode, auto_fix=True)
    assert [fix.applied for fix in result.fixes] == [True], result.fixes[0].note
