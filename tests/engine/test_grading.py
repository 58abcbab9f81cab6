"""How much scenarios prove: planted bugs, the cheap signs of weakness, and suggested scenarios."""

import json

import pytest

from plugincompass.plugins.reading import read_plugin
from plugincompass.plugins.spec_file import read_spec
from plugincompass.run import grading
from tests.support import RSVP, codes, custom, line_of, only

NOTES = """
    add_action( 'rest_api_init', fn() => register_rest_route( 'notes/v1', '/note', array(
        'methods' => 'GET, POST', 'permission_callback' => '__return_true', 'callback' => 'note' ) ) );
    function note( $request ) {
        if ( 'POST' === $request->get_method() ) {
            update_option( 'notes_text', $request['text'] );
            wp_mail( 'owner@example.com', 'A note', 'Saved' ); // unchecked
            return 'saved';
        }
        return get_option( 'notes_text' );
    }
    function never_called() { update_option( 'notes_other', 1 + 1 ); }
    add_shortcode( 'note', fn() => '<p class="note">A note</p><p class="note-error" hidden></p>' );
"""
COUNTER = """
    add_shortcode( 'counter', function () {
        wp_enqueue_script( 'counter', plugins_url( 'counter.js', __FILE__ ), array(), '1', true );
        return '<p>Today is ' . wp_date( 'l, j F' ) . '</p><button class="counter-add" data-to="' .
            admin_url( 'admin-ajax.php?action=counter' ) . '">Add</button>
            <output class="counter-sum"></output>';
    } );
    add_action( 'wp_ajax_nopriv_counter', function () {
        update_option( 'counter_sum', $sum = get_option( 'counter_sum' ) + 7, false );
        wp_send_json( array( 'sum' => $sum, 'at' => microtime() ) );
    } );
"""
SCRIPT = """document.querySelector('.counter-add').onclick = async ({ target }) => {
    const reply = await (await fetch(target.dataset.to, { method: 'POST' })).json();
    document.querySelector('.counter-sum').textContent = `Counted ${reply.sum}`;
};"""


def endpoint(name, url="/wp-json/notes/v1/note", assertions=None, **keys):
    return {"name": name, "type": "endpoint", "url": url, "assertions": assertions or {}, **keys}


SAVING = endpoint("Saving", json={"text": "Milk"}, assertions={"equals": '"saved"'})


async def test_a_later_step_catches_a_dropped_write_and_the_survivor_is_named(
    run_on_both, make_plugin
):
    plugin = make_plugin(NOTES)
    reading = custom("Reading", "wp option get notes_text", equals="Milk")
    result = await run_on_both(plugin, SAVING, reading, grade_scenarios=True)
    assert (result.status, result.grade.caught, result.grade.total) == ("passed", 2, 3)
    (survivor,) = result.grade.survivors
    assert (survivor.file, survivor.line) == ("sample.php", line_of(plugin, "// unchecked"))
    assert "wp_mail" in survivor.change


async def test_there_is_no_grade_without_scenarios_that_pass(run, make_plugin):
    plugin, wrong = make_plugin(NOTES), endpoint("Wrong", assertions={"equals": "Tea"})
    failed = await run(plugin, wrong, grade_scenarios=True)
    assert (failed.status, failed.grade) == ("failed", None)
    assert codes((await run(plugin, grade_scenarios=True)).errors) == ["nothing_to_run"]


async def test_weak_scenarios_are_flagged_and_their_sound_twins_are_not(run, make_plugin):
    weak = [
        endpoint("No assertion"),
        endpoint("Only absence", assertions={"not_contains": ["Fatal"]}),
        endpoint("WordPress's page", "/", {"status_code": 200}),
        endpoint("WordPress's route", "/wp-json/wp/v2/posts", {"json_length": {"$": 1}}),
        endpoint("No such route", "/wp-json/notes/v1/nope", {"status_code": 404}),
        custom("WordPress's option", "wp option get blogname", wp_cli_success=True),
        custom("A pipe", "wp option get notes_nothing 2>/dev/null | wc -l", equals="0"),
        custom("A longer pipe", "echo notes_no | xargs wp option get | wc -l", contains=["0"]),
        endpoint("No assertion at once", at_once=2),
        endpoint("A word of the readme", "/", {"contains": ["WordPress"]}),
        {"name": "WordPress's action", "type": "ajax", "user": "administrator",
         "data": {"action": "heartbeat"}, "nonce_action": "heartbeat-nonce", "nonce_field": "_nonce",
         "assertions": {"status_code": 200}},
    ]  # fmt: skip
    sound = [
        SAVING,
        endpoint("Its route", assertions={"status_code": 200}),
        endpoint("A refusal", "/wp-admin/users.php", {"status_code": 403}, user="subscriber"),
        custom("Its option", "wp option get notes_text | head -1", equals="Milk"),
        custom(
            "Preparing", "wp post create --post_name=n --post_status=publish --post_content=[note]"
        ),
        custom("What was made", "wp post list --format=count", equals="2"),
    ]
    hiding = [
        {"name": name, "url": "/n/", "assertions": {"hidden": [selector]}}
        for name, selector in (("Never there", ".note-err"), ("There and hidden", ".note-error"))
    ]
    plugin = make_plugin(NOTES, files={"readme.txt": "Notes for WordPress"})
    result = await run(plugin, *weak, *sound, visual_tests=hiding)
    assert (result.errors, result.status) == ([], "passed")
    flagged = {warning.step for warning in result.warnings if warning.code == "scenario_weak"}
    assert flagged == {*(one["name"] for one in weak), "Never there"}


@pytest.mark.parametrize("is_written", [True, False], ids=["written", "suggested"])
async def test_the_examples_scenarios_catch_most_bugs(run, is_written):
    spec = read_spec(RSVP / "plugincompass.yml")
    if not is_written:
        scenarios = (await run(RSVP, audit=True, suggest_scenarios=True)).suggested_scenarios
        assert any(one.get("assertions", {}).get("status_code") == 403 for one in scenarios)
        assert any("mail" in one.get("assertions", {}) for one in scenarios)
        spec = {"test_scenarios": scenarios}
    result = await run(RSVP, grade_scenarios=True, **spec)
    assert (result.status, result.warnings) == ("passed", [])
    assert result.grade.total >= 15
    assert result.grade.caught >= 0.6 * result.grade.total


async def test_suggested_scenarios_use_the_browser_and_hold_on_another_day(run, make_plugin):
    plugin = make_plugin(COUNTER, files={"counter.js": SCRIPT})
    scenarios = (await run(plugin, audit=True, suggest_scenarios=True)).suggested_scenarios
    (clicking,) = [one for one in scenarios if one["type"] == "visual"]
    assert "Counted " in json.dumps(clicking["assertions"])
    for site in ({}, {"now": "2033-05-17 03:00"}):
        result = await run(plugin, *scenarios, site=site)
        assert (result.errors, result.status) == ([], "passed")
    (plugin / "counter.js").write_text(SCRIPT.replace("reply.sum", "reply.total"))
    assert [error.step for error in (await run(plugin, *scenarios)).errors] == [clicking["name"]]


async def test_suggestions_expect_the_defaults_and_no_write_of_the_time(run, make_plugin):
    code = """
        register_activation_hook( __FILE__, fn() => add_option( 'seats_limit', 24 )
            && add_option( 'seats_seen', 'never' ) );
        add_shortcode( 'seats', function () {
            update_option( 'seats_seen', wp_date( 'Y-m-d H:i:s' ) );
            return '<p class="seats">Free seats</p>';
        } );
    """
    result = await run(make_plugin(code), audit=True, suggest_scenarios=True)
    scenarios = result.suggested_scenarios
    assert any(one["type"] == "shortcode" for one in scenarios)
    assert not any("stores" in one["assertions"] for one in scenarios)
    changed = await run(make_plugin(code.replace("24", "25")), *scenarios)
    assert [error.step for error in changed.errors] == ["Activation has stored this"]


async def test_suggestions_expect_what_was_worked_out_and_no_warning(run, make_plugin):
    code = """
        add_shortcode( 'bar', fn() => '<style>.seats-bar { width: ' . 3 * 10 . 'px; }</style>
            <div class="seats-bar" data-free="' . 7 * 100 . '">Seats</div><b>' . 2 * 2 . '</b>' .
            ( isset( $_GET['row'] ) ? $_GET['row'] : '' ) );
    """
    result = await run(make_plugin(code), audit=True, suggest_scenarios=True)
    assert (await run(make_plugin(code), *result.suggested_scenarios)).status == "passed"
    for old, new in (("3 *", "4 *"), ("7 *", "8 *"), ("2 *", "20 *"), ("( isset", "( ! isset")):
        changed = await run(make_plugin(code.replace(old, new)), *result.suggested_scenarios)
        assert codes(changed.errors) == ["scenario_failed"]


async def test_a_plugin_with_nothing_that_works_gets_no_suggestion(run, make_plugin):
    plugin = make_plugin("add_shortcode( 'hours', fn() => no_such_function() );")
    result = await run(plugin, audit=True, suggest_scenarios=True)
    assert (result.status, result.suggested_scenarios) == ("failed", [])


async def test_a_grade_that_cannot_be_had_says_why(run, make_plugin, monkeypatch):
    plugin = make_plugin(NOTES)
    monkeypatch.setattr(grading, "_SPARE_SECONDS", 1000)
    late = await run(plugin, SAVING, grade_scenarios=True)
    assert (late.status, late.grade.total, late.grade.untried) == ("passed", 0, 3)
    monkeypatch.setattr(grading, "with_bugs", lambda *_: read_plugin(make_plugin()))
    unsteady = await run(plugin, SAVING, grade_scenarios=True)
    assert (unsteady.status, unsteady.grade) == ("passed", None)
    assert only(unsteady.warnings, "grade_unavailable").step == "Saving"


async def test_suggestions_capture_an_id_and_read_each_family_of_options(run, make_plugin):
    code = """
        register_activation_hook( __FILE__, function () {
            foreach ( array( 'a', 'b', 'c', 'd' ) as $row ) { add_option( "seats_row_$row", 9 ); }
            add_option( 'usher_name', 'Ada' );
        } );
        add_action( 'rest_api_init', function () {
            $open = array( 'permission_callback' => '__return_true' );
            register_rest_route( 'seats/v1', '/seat', $open + array( 'methods' => 'POST',
                'callback' => fn() => array( 'id' => wp_insert_post( array( 'post_title' => 'Seat' ) ) ) ) );
            register_rest_route( 'seats/v1', '/seat/(?P<id>\\d+)', $open + array( 'callback' =>
                fn( $request ) => 'Seat' === get_the_title( $request['id'] ) ? seat_found() : 'none' ) );
        } );
        function seat_found() { return array( 'free' => true ); }
    """
    result = await run(make_plugin(code), audit=True, suggest_scenarios=True)
    assert any("capture" in one for one in result.suggested_scenarios)
    changed = code.replace("'d' )", "'e' )"), code.replace("Ada", "Bo")
    for plugin in map(make_plugin, changed):
        errors = (await run(plugin, *result.suggested_scenarios)).errors
        assert [error.step for error in errors] == ["Activation has stored this"]
