from pathlib import Path

from plugincompass.checks.inventory import Survey
from plugincompass.checks.site.coverage import LiveCoverage
from plugincompass.findings.records import End, Records
from plugincompass.plugins.reading import read_plugin
from plugincompass.reports.agent_text import render_agent_text
from plugincompass.reports.html import render_html
from plugincompass.reports.junit import render_junit
from plugincompass.reports.lcov import render_lcov
from plugincompass.run.coverage import combined, measure
from plugincompass.source.instrumentation import instrumented
from plugincompass.source.markers import Markers
from plugincompass.source.plugin_source import PluginSource
from tests.support import custom, line_of

CODE = """
    function unused() {
        if ( 1 ) { echo 'inner'; }
    }
    function on_page() {
        if ( isset( $_GET['rare'] ) ) {
            echo 1;
            echo 2;
            echo 3;
        }
    }
    function on_command() { readfile( __FILE__ ); }
    function on_ajax() {}
    add_action( 'wp_footer', 'on_page' );
    add_action( 'wp_ajax_save', 'on_ajax' );
"""


async def test_a_pass_says_what_ran_and_what_did_not(run_on_both, make_plugin):
    plugin = make_plugin(CODE, files={"vendor/a.php": "<?php function library() {}"})
    result = await run_on_both(plugin, custom("Show", "wp eval 'on_command();'"), coverage=True)
    assert (result.status, result.coverage.reached, result.coverage.total) == ("passed", 2, 6)
    assert [(code.line, code.name) for code in result.coverage.unreached] == [
        (line_of(plugin, "function on_ajax"), "on_ajax (hook wp_ajax_save)"),
        (line_of(plugin, "rare"), "on_page: if ( isset( $_GET['rare'] ) )"),
        (line_of(plugin, "unused"), "unused"),
    ]
    assert "plugincompass_blocks" not in result.model_dump_json()
    for report in (render_agent_text(result), render_html(result), render_junit(result).decode()):
        assert "2 of 6 blocks" in report and "on_ajax (hook wp_ajax_save)" in report
    lcov = render_lcov(result, Path("here")).decode().splitlines()
    ran, not_run = f"DA:{line_of(plugin, 'rare')},1", f"DA:{line_of(plugin, 'echo 1')},0"
    assert {"SF:here/sample.php", "FNDA:1,on_command", "FNDA:0,unused", ran, not_run} <= {*lcov}


def having_run(plugin, *ids):
    bundle = read_plugin(plugin, None)
    live = LiveCoverage(PluginSource(bundle), Markers())
    instrumented(bundle, markers=live.markers)
    live.reached.update(ids)
    return live, measure(live, bundle, Survey())


def test_checks_can_ask_what_ran_with_coverage_on_or_off(make_plugin):
    plugin = make_plugin(CODE)
    line, records = line_of(plugin, "function on_page"), Records()
    records.append(End(seconds=0, cpu_seconds=0, memory=0, blocks=[2, 3]))

    def answers(live):
        return (
            live.has_run("sample.php", line),
            live.unreached_in("sample.php", line, line + 6),
            live.function_lines(records),
        )

    assert answers(having_run(plugin, 2)[0]) == (True, 1, {("sample.php", line)})
    assert answers(LiveCoverage(PluginSource(read_plugin(plugin, None)))) == (False, 2, set())


def test_a_matrix_counts_what_any_of_its_runs_reached(make_plugin):
    plugin = make_plugin(CODE)
    total = combined([having_run(plugin, 0, 2)[1], None, having_run(plugin, 2, 3, 4, 5)[1]])
    assert (total.reached, [code.name for code in total.unreached]) == (5, ["unused: if ( 1 )"])


def test_a_file_that_a_build_has_copied_counts_once(make_plugin):
    code = "<?php if ( $a ) { echo 1; } else { echo 2; }"
    copies = ("build/card/render.php", "src/card/render.php", "src/list/render.php")
    plugin = make_plugin(files=dict.fromkeys(copies, code) | {copies[2]: code.replace("2", "3")})
    first_ids = having_run(plugin)[0].markers.first_ids
    for used in copies[:2]:
        coverage = having_run(plugin, first_ids[used])[1]
        assert (coverage.reached, coverage.total) == (1, 4)
        assert {code.file for code in coverage.unreached} == {used, copies[2]}
