"""Cookies, write records, controls and checkpoints, as checks and scenarios meet them."""

from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from plugincompass.checks.explore.explorer import Explorer
from plugincompass.checks.scenarios.lifecycle import activate
from plugincompass.checks.site.clock import Clock
from plugincompass.checks.site.request import DASHBOARD, Request
from plugincompass.checks.site.session import SessionOptions, SiteSession
from plugincompass.checks.site.step import Step
from plugincompass.checks.template import recipe_for
from plugincompass.findings import types
from plugincompass.findings.records import Write
from plugincompass.fixes import catalogue
from plugincompass.hosts.base import Platform
from plugincompass.hosts.choice import choose_host
from plugincompass.models.events import ignore_event
from plugincompass.plugins.reading import read_plugin
from plugincompass.source.plugin_source import PluginSource
from plugincompass.storage.shared_resources import hold_shared_resources
from tests.support import codes, line_of, only


def page(url, **fields):
    return {"name": url, "type": "endpoint", "url": url, **fields}


@asynccontextmanager
async def session_with(settings, folder):
    plugin, recipe = read_plugin(folder), recipe_for()
    async with (
        hold_shared_resources(),
        choose_host(settings).lane(Platform(), ignore_event) as lane,
    ):
        await lane.prepare(recipe)
        site = await lane.open_site(recipe, {"plugin": plugin.basename}, plugin)
        session = SiteSession(site, SessionOptions(PluginSource(plugin), Clock(300, 60)))
        try:
            assert await activate(session)
            yield session
        finally:
            await session.close()
            await site.close(None)


@pytest.mark.server
@pytest.mark.parametrize("host", ["settings", "ssh_settings"])
async def test_writes_are_recorded_and_a_restore_undoes_them(request, host, make_plugin):
    plugin = make_plugin("""
        add_action( 'init', function () {
            if ( isset( $_GET['write'] ) ) {
                update_option( 'colour', "it's red" );
                update_post_meta( 1, 'size', 'large' );
                wp_destroy_current_session();
                foreach ( range( 1, 999 ) as $n ) { update_option( 'flood', $n ); }
            }
        } );
        add_action( 'admin_footer', fn() => print( 'Colour: ' . get_option( 'colour', 'none' ) ) );
    """)
    async with session_with(request.getfixturevalue(host), plugin) as session:
        start = await session.checkpoint("start")
        written = await Step(session).request(replace(DASHBOARD, url="/?write"))
        writes = written.records.of(Write)
        assert [(write.verb, write.table, write.key) for write in writes[:2]] == [
            ("insert", "options", "colour"),
            ("insert", "postmeta", "size"),
        ]
        assert session.blame.of_stack(writes[0].stack).line == line_of(plugin, "it's red")
        assert len(writes) == 300
        session.restore(start)
        assert "Colour: none" in (await Step(session).request(DASHBOARD)).text
        assert (await Step(session).request(Request("/"))).status == 200


async def test_cookies_keep_to_their_path_and_expire(run_on_both, make_plugin):
    plugin = make_plugin("""
        add_action( 'init', function () {
            if ( isset( $_GET['set'] ) ) {
                setcookie( 'everywhere', '1', 0, COOKIEPATH );
                setcookie( 'narrow', '1', 0, COOKIEPATH . 'sample-page' );
                setcookie( 'old', '1', 0, COOKIEPATH );
            }
            isset( $_GET['expire'] ) && header( 'Set-Cookie: old=1; Expires=Thu, 01 Jan 2015 00:00:00 GMT; Path=' . COOKIEPATH );
        } );
        add_action( 'wp_footer', function () {
            ksort( $_COOKIE );
            echo 'Got ' . implode( ' ', array_keys( $_COOKIE ) ) . '.';
        } );
    """)  # noqa: E501
    result = await run_on_both(
        plugin,
        page("/?set"),
        page("/?expire"),
        page("/", expected_text="Got everywhere."),
        page("/sample-page/", expected_text="Got everywhere narrow."),
    )
    assert result.errors == []


async def test_a_control_starts_from_before_the_step(run_on_both, make_plugin):
    # What it stores makes WordPress itself crash, with or without the plugin loaded.
    plugin = make_plugin("""
        isset( $_GET['spoil'] ) && add_action( 'init', function () {
            global $wpdb;
            $spoilt = array( 'option_value' => serialize( array( 1 ) ) );
            $wpdb->update( $wpdb->options, $spoilt, array( 'option_name' => 'permalink_structure' ) );
            wp_redirect( home_url( '/' ) ) && exit;
        } );
    """)
    result = await run_on_both(plugin, page("/?spoil"))
    assert (result.status, only(result.errors, "php_fatal").source) == ("failed", "plugin")


async def test_a_secret_in_a_finding_is_removed(run, make_plugin):
    code = "add_action( 'wp', fn() => trigger_error( PluginCompass\\Site::$config['secret'] ) );"
    result = await run(make_plugin(code))
    assert only(result.warnings, "php_notice").message == "Notice: [secret]"


async def test_a_journal_that_cannot_be_read_gives_no_verdict(run, make_plugin):
    code = (
        "file_put_contents( PluginCompass\\Site::$config['journal'], \"{oops\\n\", FILE_APPEND );"
    )
    result = await run(make_plugin(code))
    assert (result.status, codes(result.errors)) == ("error", ["journal_unreadable"])


async def test_a_fix_is_proved_by_the_faults_journey_even_if_the_retest_explores_nothing(
    run, make_plugin, monkeypatch
):
    explore, attempts = Explorer.try_everything, []

    async def only_the_first_time(explorer):
        attempts or attempts.append(await explore(explorer))

    def changing_nothing(fault, plugin, result):
        yield {"sample.php": plugin.files["sample.php"] + b"// Still prints.\n"}

    monkeypatch.setattr(Explorer, "try_everything", only_the_first_time)
    monkeypatch.setattr(catalogue, "_FIXERS", [(types.SHORTCODE_ECHOES, changing_nothing)])
    plugin = make_plugin("add_shortcode( 'a', function () { echo 'a'; } );")
    result = await run(plugin, audit=True, auto_fix=True, max_fix_attempts=1)
    assert (result.status, [fix.applied for fix in result.fixes]) == ("failed", [False])
