"""Plugin Check, by a stand-in. Name the real one's folder to run it too."""

import json
import os

import pytest

from plugincompass.checks.inspections.plugin_check import SAME_AS, read_rows
from plugincompass.checks.registry import all_finding_types
from tests.checks.test_choosing import chosen
from tests.support import codes, line_of, only

REAL = os.environ.get("PLUGINCOMPASS_TEST_PLUGIN_CHECK")
MISMATCH = "WordPress.WP.I18n.TextDomainMismatch"
UNESCAPED = "WordPress.Security.EscapeOutput.OutputNotEscaped"

# It answers as `wp plugin check PLUGIN --format=strict-json --fields=...` does.
STAND_IN = """
    add_action( 'wp_footer', fn() => disturb_the_other_checks() );
    defined( 'WP_CLI' ) && WP_CLI::add_command( 'plugin check', function ( $args, $options ) {
        $rows = array();
        foreach ( file( WP_PLUGIN_DIR . "/$args[0]" ) as $index => $text ) {
            strpos( $text, 'unreadable' ) && WP_CLI::error( 'Invalid plugin.' );
            foreach ( json_decode( 'RULES', true ) as $sign => $code ) {
                strpos( $text, $sign ) && $rows[] = array(
                    'file' => basename( $args[0] ), 'line' => $index + 1, 'column' => 1,
                    'type' => 'ERROR', 'code' => $code, 'message' => 'It&#039;s wrong.', 'docs' => '',
                );
            }
        }
        $rows
            ? WP_CLI\\Utils\\format_items( substr( $options['format'], 7 ), $rows, $options['fields'] )
            : WP_CLI::success( 'Checks complete. No errors found.' );
    } );
""".replace("RULES", json.dumps({"echo $": UNESCAPED, "__(": MISMATCH, "exit;": "as_written"}))
FAULTY = """
    defined( 'ABSPATH' ) || exit;
    function sample_greet() { echo $_GET['name']; }
    function sample_title() { return __( 'Hello', 'other' ); }
    function sample_label() { return __ ( 'Name', 'sample' ); }
"""


def given(folder):
    return [{"plugin_slug": "plugin-check", "source_url": str(folder)}]


def test_only_its_id_turns_on_a_check_that_is_off_by_default():
    both = {"plugin-check", "phpunit"}
    assert not both & chosen(enable_checks=["compatibility", "behaviour"])
    assert chosen(audit=False, enable_checks=list(both)) == both


def test_what_counts_as_a_repeat_names_our_own_codes():
    assert {code for ours in SAME_AS.values() for code in ours} <= all_finding_types().keys()


@pytest.mark.parametrize("output", ["", "FILE: a.php", '[{"file": "a.php"}]', '[{"file'])
def test_output_that_is_no_report_is_not_a_clean_one(output):
    assert read_rows(output) is None


async def test_its_findings_are_warnings_and_it_disturbs_nothing(run_on_both, make_plugin):
    plugin = make_plugin(FAULTY, headers={"Text Domain": "sample"})
    result = await run_on_both(
        plugin,
        enable_checks=["plugin-check", "front-pages", "text-domain"],
        required_plugins=given(make_plugin(STAND_IN, "plugin-check")),
        ignore=[{"code": "plugin_check.as_written", "reason": "Known."}],
    )
    assert result.status == "passed", result.errors
    found = only(result.warnings, f"plugin_check.{UNESCAPED}")
    assert (found.file, found.line) == ("sample.php", line_of(plugin, "echo"))
    assert found.message.endswith("It's wrong.")
    on_one_line = [w for w in result.warnings if w.line == line_of(plugin, "'other'")]
    assert codes(on_one_line) == ["text_domain_mismatch"]
    assert codes(result.ignored) == ["plugin_check.as_written"]
    assert "plugin-check" not in [installed.slug for installed in result.installed_plugins]


async def test_without_a_report_there_is_no_pass(run, make_plugin):
    asked = {"enable_checks": ["plugin-check"]}
    unreachable = await run(make_plugin(), **asked)
    assert (unreachable.status, codes(unreachable.errors)) == ("error", ["dependency_unavailable"])
    asked["required_plugins"] = given(make_plugin(STAND_IN, "plugin-check"))
    clean = await run(make_plugin(), **asked)
    assert (clean.status, clean.audit.exercised) == ("passed", ["Plugin Check 1.0.0"])
    refused = await run(make_plugin("// unreadable"), **asked)
    assert refused.status == "error"
    assert "Invalid plugin." in only(refused.errors, "plugin_check_failed").message


@pytest.mark.skipif(not REAL, reason="PLUGINCOMPASS_TEST_PLUGIN_CHECK is not set")
async def test_the_real_plugin_check(run, make_plugin):
    plugin = make_plugin(FAULTY)
    result = await run(plugin, enable_checks=["plugin-check"], required_plugins=given(REAL))
    found = only(result.warnings, f"plugin_check.{UNESCAPED}")
    assert (result.status, found.file) == ("passed", "sample.php")
    assert found.line == line_of(plugin, "echo")
