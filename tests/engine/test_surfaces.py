"""What a plugin registers outside its pages: abilities, privacy tools, commands and the like."""

import pytest

from tests.support import codes, line_of, only

SURFACES = """
    function sample_ability( $name, $callback, $more = array() ) {
        add_action( 'wp_abilities_api_init', fn() => wp_register_ability( "sample/$name", $more + array(
            'label' => $name, 'description' => $name, 'category' => 'site', 'execute_callback' => $callback,
            'permission_callback' => fn() => current_user_can( 'edit_posts' ) ) ) );
    }
    sample_ability( 'double', function ( $input ) {
        return array( 'twice' => BREAK_ability( 2 * $input['count'] ) );
    }, array( 'input_schema' => array( 'type' => 'object', 'required' => array( 'count' ),
        'properties' => array( 'count' => array( 'type' => 'integer', 'minimum' => 5 ) ) ) ) );
    sample_ability( 'refuses', function () { throw new RuntimeException( 'Not today.' ); } );
    add_filter( 'wp_privacy_personal_data_exporters', fn( $all ) => $all + array( 'sample' => array(
        'exporter_friendly_name' => 'Sample',
        'callback' => fn() => array( 'data' => array(), 'done' => BREAK_exporter( true ) ) ) ) );
    add_filter( 'wp_privacy_personal_data_erasers', fn( $all ) => $all + array( 'sample' => array(
        'eraser_friendly_name' => 'Sample', 'callback' => fn() => array( 'items_removed' => false,
        'items_retained' => false, 'messages' => array(), 'done' => BREAK_eraser( true ) ) ) ) );
    add_filter( 'site_status_tests', function ( $tests ) {
        $tests['direct']['sample'] = array( 'label' => 'Sample', 'test' => fn() => BREAK_health( array(
            'label' => 'Fine', 'status' => 'good', 'badge' => array( 'label' => 'A', 'color' => 'blue' ),
            'description' => '', 'actions' => '', 'test' => 'sample' ) ) );
        return $tests;
    } );
    add_action( 'init', fn() => register_block_bindings_source( 'sample/text', array( 'label' => 'Text',
        'get_value_callback' => fn( $args ) => BREAK_binding( 'Bound' ) ) ) );
    add_action( 'cli_init', function () {
        WP_CLI::add_command( 'sample go', fn() => WP_CLI::log( BREAK_command( 'Gone' ) ) );
        WP_CLI::add_command( 'sample refuse', fn( $args ) => WP_CLI::error( "No $args[0]." ) );
    } );
    add_filter( 'wp_generate_attachment_metadata', fn( $data ) => BREAK_upload( $data ) );
"""
PLACES = ("ability", "exporter", "eraser", "health", "binding", "command", "upload")
SOUND = SURFACES + "".join(f"function BREAK_{one}( $a ) {{ return $a; }}\n" for one in PLACES)


def ability(name, **keys):
    return {"name": f"{name} {keys}", "type": "ability", "ability": f"sample/{name}", **keys}


async def test_a_fatal_callback_is_found_on_each_surface(run_on_both, make_plugin):
    plugin = make_plugin(SURFACES)
    result = await run_on_both(plugin, audit=True, disable_checks=["undefined-names"])
    found = {(error.code, error.line) for error in result.errors}
    assert found == {("php_fatal", line_of(plugin, f"BREAK_{place}")) for place in PLACES}
    error = next(error for error in result.errors if "BREAK_ability" in error.message)
    assert (
        only((await run_on_both(plugin, *error.reproduce)).errors, "php_fatal").line == error.line
    )


async def test_sound_surfaces_pass_and_an_ability_can_be_a_scenario(run, make_plugin):
    result = await run(
        make_plugin(SOUND),
        ability("double", input={"count": 6}, assertions={"json": {"twice": 12}}),
        ability("double", input={"count": 1}, assertions={"status_code": 400}),
        ability("double", input={"count": 6}, user="subscriber", assertions={"status_code": 403}),
        audit=True,
    )
    assert (result.status, result.errors, result.warnings) == ("passed", [], [])
    assert result.coverage.reached == result.coverage.total


async def test_an_ability_that_is_missing_or_fails_fails_its_scenario(run, make_plugin):
    result = await run(make_plugin(SOUND), ability("absent"), ability("refuses"))
    absent, refusing = (step.failures[0] for step in result.test_results.cli_tests.results[-2:])
    assert "registered are: " in absent and "sample/double" in absent
    assert "Not today." in refusing


WRONG_ANSWERS = {
    "ability_output_invalid": """
        sample_ability( 'count', fn() => array( 1 ),
            array( 'output_schema' => array( 'type' => 'integer' ) ) );""",
    "personal_data_failed": """
        add_filter( 'wp_privacy_personal_data_exporters', fn( $all ) => $all + array( 'more' => array(
            'exporter_friendly_name' => 'More',
            'callback' => fn() => array( 'data' => array(), 'done' => false ) ) ) );""",
    "capability_missing": """
        sample_ability( 'rename', fn( $input ) => update_option( 'sample_title', $input['title'] ), array(
            'permission_callback' => '__return_true', 'input_schema' => array( 'type' => 'object',
            'required' => array( 'title' ),
            'properties' => array( 'title' => array( 'type' => 'string' ) ) ) ) );""",
}


@pytest.mark.parametrize("code", WRONG_ANSWERS)
async def test_a_surface_that_answers_wrongly_is_an_error(run, make_plugin, code):
    helper = SURFACES.partition("    sample_ability( 'double'")[0]
    result = await run(make_plugin(helper + WRONG_ANSWERS[code]), audit=True)
    assert codes(result.errors) == [code]
    assert only(result.errors, code).line


async def test_commands_that_cannot_be_listed_leave_the_audit_incomplete(run, make_plugin):
    plugin = make_plugin("""add_action( 'cli_init', function () {
        WP_CLI::add_command( 'sample', '__return_true' );
        register_shutdown_function( fn() => print( 'Bye' ) );
    } );""")
    audit = (await run(plugin, enable_checks=["cli-commands"])).audit
    assert not audit.complete
    assert "the plugin's WP-CLI commands: they could not be listed" in audit.skipped
