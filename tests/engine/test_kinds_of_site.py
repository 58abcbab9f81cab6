"""A request's `site`, and the kinds of site that the audit tries unasked."""

import shutil

import pytest

from plugincompass.plugins.spec_file import read_spec
from plugincompass.reports.reproduction import reproduction
from tests.support import ROOT, codes, custom, only

FACTS = """
    add_action( 'rest_api_init', fn() => register_rest_route( 'site/v1', '/facts', array(
        'permission_callback' => '__return_true',
        'callback' => fn() => array(
            'word' => __( 'Settings' ), 'offset' => wp_date( 'P' ), 'theme' => get_stylesheet(),
            'is_block' => wp_is_block_theme(), 'prefix' => $GLOBALS['wpdb']->prefix,
            'path' => parse_url( home_url( '/' ), PHP_URL_PATH ),
            'sites' => is_multisite() ? count( get_sites() ) : 0,
            'permalinks' => get_option( 'permalink_structure' ),
            'cached' => array( wp_cache_get( 'seen' ), wp_cache_set( 'seen', 'before' ) )[0],
        ),
    ) ) );
"""
ANYWHERE = {
    "locale": "de_DE",
    "timezone": "UTC+5:30",
    "theme": "classic",
    "permalinks": "plain",
    "object_cache": True,
}
CASES = ROOT / "tests/fixtures/cases"
SIGN_IN = {"name": "The dashboard", "type": "admin_page", "url": "/wp-admin/"}


def facts(**expected):
    url = "/wp-json/site/v1/facts"
    return {"name": "Facts", "type": "endpoint", "url": url, "assertions": {"json": expected}}


async def test_the_embedded_host_gives_every_key_at_once(run, make_plugin):
    result = await run(
        make_plugin(FACTS),
        facts(word="Einstellungen", offset="+05:30", is_block=False, permalinks="", cached=False),
        facts(cached="before", prefix="shop_", path="/my/blog/", sites=2),
        custom("Network", "wp plugin get sample --field=status", equals="active-network"),
        SIGN_IN,
        site=ANYWHERE | {"table_prefix": "shop_", "subfolder": "/my/blog/", "multisite": True},
    )
    assert (result.errors, result.status) == ([], "passed")


async def test_scenarios_can_run_on_the_second_site(run, make_plugin):
    on_second = facts(prefix="wp_2_", path="/second/")
    result = await run(make_plugin(FACTS), on_second, SIGN_IN, site={"subsite": True})
    assert (result.errors, result.status) == ([], "passed")


async def test_an_ssh_host_gives_what_it_can_and_refuses_the_rest(run, ssh_settings, make_plugin):
    plugin, using = make_plugin(FACTS), dict(ssh_settings)
    given = {key: value for key, value in ANYWHERE.items() if key != "locale"}
    expected = facts(offset="+05:30", is_block=False, permalinks="", cached="before")
    result = await run(plugin, facts(cached=False), expected, site=given, using=using)
    assert (result.errors, result.status) == ([], "passed")
    refused = await run(plugin, site={"table_prefix": "shop_"}, using=using)
    assert refused.status == "invalid"
    assert "site.table_prefix" in only(refused.errors, "site_unavailable").message


@pytest.mark.parametrize("is_zip", [False, True])
async def test_a_theme_of_the_users_own(run, make_plugin, tmp_path, is_zip):
    (theme := tmp_path / "my theme").mkdir()
    (theme / "style.css").write_text("/* Theme Name: Mine */")
    (theme / "index.php").write_text("<?php wp_head(); ?><p>Made by me<?php wp_footer();")
    place = shutil.make_archive(theme, "zip", tmp_path, theme.name) if is_zip else str(theme)
    front = {"name": "Front", "type": "endpoint", "url": "/", "expected_text": "Made by me"}
    result = await run(make_plugin(FACTS), front, facts(theme="my-theme"), site={"theme": place})
    assert (result.errors, result.status) == ([], "passed")


@pytest.mark.parametrize(
    ("site", "words"),
    [
        ({"locale": "xx_XX"}, "de_DE"),
        ({"timezone": "Mars/Olympus"}, "Europe/Berlin"),
        ({"theme": "no/such/folder"}, "no theme at"),
    ],
)
async def test_what_does_not_exist_is_refused_with_a_remedy(run, make_plugin, site, words):
    result = await run(make_plugin(), site=site)
    assert result.status == "invalid"
    assert words in only(result.errors, "site_unavailable").message


async def test_an_error_names_its_one_condition_and_its_reproduction_sets_it(run, tmp_path):
    case = CASES / "sites/link-ignores-subfolder"
    (error,) = (await run(case / "broken/comment-pulse", audit=True)).errors
    assert "subfolder" in error.message
    (tmp_path / "again.yml").write_text(reproduction(error))
    spec = read_spec(tmp_path / "again.yml")
    assert spec["site"] == {"subfolder": "blog"}
    for twin, status in (("broken", "failed"), ("fixed", "passed")):
        assert (await run(case / twin / "comment-pulse", **spec)).status == status


async def test_an_ssh_host_lists_what_the_audit_could_not_try(run, ssh_settings):
    plugin = CASES / "time-and-load/cron-outlives-its-transient/fixed/weekly-roundup"
    result = await run(plugin, audit=True, using=dict(ssh_settings))
    assert result.status == "passed"
    assert any("a later time was not tried" in line for line in result.audit.not_run)


async def test_an_ssh_host_lists_a_prefix_that_it_cannot_give(run, ssh_settings, make_plugin):
    code = "add_shortcode( 'n', fn() => 0 ? $GLOBALS['wpdb']->get_var( 'SELECT 1 FROM wp_posts' ) : 'N' );"
    result = await run(make_plugin(code), enable_checks=["unusual-site"], using=dict(ssh_settings))
    assert any("prefix" in line and "was not tried" in line for line in result.audit.not_run)


@pytest.mark.parametrize(
    ("check", "case"),
    [
        ("unusual-site", "sites/hook-suffix-translated"),
        ("failing-services", "services/outage-stalls-every-admin-page"),
        ("time", "time-and-load/cron-outlives-its-transient"),
        ("at-once", "time-and-load/last-seat-sold-twice"),
        ("growth", "time-and-load/query-for-each-row"),
    ],
)
async def test_each_kind_can_be_turned_off(run, check, case):
    (plugin,) = (CASES / case / "broken").iterdir()
    result = await run(plugin, audit=True, test_mode="cli", disable_checks=[check])
    blamed = [warning for warning in result.warnings if warning.source == "plugin"]
    assert (result.status, codes(blamed)) == ("passed", [])


@pytest.mark.parametrize(("headers", "status"), [({}, "passed"), ({"Network": "true"}, "failed")])
async def test_a_table_that_only_wp_admin_makes_fails_only_a_plugin_for_networks(
    run, make_plugin, headers, status
):
    code = """
        if ( is_admin() ) {
            register_activation_hook( __FILE__, fn() => $GLOBALS['wpdb']->query(
                "CREATE TABLE {$GLOBALS['wpdb']->prefix}notes (id int)" ) );
            add_action( 'wp_dashboard_setup', fn() => $GLOBALS['wpdb']->get_var(
                "SELECT id FROM {$GLOBALS['wpdb']->prefix}notes" ) );
        }
    """
    result = await run(make_plugin(code, headers=headers), audit=True, test_mode="cli")
    assert result.status == status
    (lacking,) = (one for one in result.errors + result.warnings if "wp_2_notes" in one.message)
    assert "second site" in lacking.message


@pytest.mark.parametrize(
    ("address", "errors"),
    [("wp_lostpassword_url()", []), ("home_url( $_SERVER['REQUEST_URI'] )", ["address_misbuilt"])],
)
async def test_a_folder_that_wordpress_doubles_is_not_the_plugins_fault(
    run, ssh_settings, make_plugin, address, errors
):
    code = f"""add_action( 'admin_menu', fn() => add_menu_page( 'A', 'A', 'read', 'a', function () {{
        printf( '<a href="%s">Home</a> <a href="%s">Go</a>', home_url( '/' ), esc_url( {address} ) );
    }} ) );"""
    using = dict(ssh_settings) | {"multisite": True}
    result = await run(make_plugin(code), enable_checks=["admin-pages"], using=using)
    assert codes(result.errors) == errors
