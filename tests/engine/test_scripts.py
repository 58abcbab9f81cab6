"""The audit in a browser, which it starts by itself where the plugin's scripts load."""

import os

import pytest

from tests.support import codes, only

DESK = """
    add_action( 'admin_menu', fn() => add_management_page( 'Desk', 'Desk', 'manage_options', 'desk',
        function () {
        wp_enqueue_script( 'desk', plugins_url( 'desk.js', __FILE__ ), [], false, true );
        wp_localize_script( 'desk', 'desk', [ 'nonce' => wp_create_nonce( 'desk' ),
            'rest' => wp_create_nonce( 'wp_rest' ), 'root' => rest_url( 'desk/v1/' ) ] );
        $shown = get_option( 'desk', [ 'title' => 'Front desk', 'motto' => 'Come in' ] );
        printf( '<form id="desk-form"><input name="title" value="%s"><input name="motto" value="%s">
            <button>Save</button></form><p id="desk-status"></p>', esc_attr( $shown['title'] ),
            esc_attr( $shown['motto'] ) );
    } ) );
    add_action( 'rest_api_init', fn() => register_rest_route( 'desk/v1', '/hours', [
        'callback' => fn() => [ 9, 17 ],
        'permission_callback' => fn() => current_user_can( 'manage_options' ) ] ) );
    add_action( 'wp_ajax_desk_save', function () {
        if ( ! isset( $_POST['key'] ) || ! wp_verify_nonce( $_POST['key'], 'desk' ) ) {
            wp_send_json_error( 'Try again.' );
        }
        current_user_can( 'manage_options' ) || wp_die( '', '', 403 );
        $given = json_decode( wp_unslash( $_POST['packed'] ?? '' ), true );
        $given || wp_die( '', '', 400 );
        update_option( 'desk', [ 'title' => sanitize_text_field( $given['title'] ?? '' ),
            'motto' => sanitize_text_field( $given['motto'] ?? '' ) ] );
        wp_send_json_success();
    } );
"""
DESK_SCRIPT = """
fetch( desk.root + 'hours', { headers: { 'X-WP-Nonce': desk.rest } } ).then( ( r ) => r.text() );
document.addEventListener( 'submit', async ( event ) => {
    event.preventDefault();
    if ( event.target.id !== 'desk-form' ) return;
    const packed = JSON.stringify( Object.fromEntries( new FormData( event.target ) ) );
    const body = new URLSearchParams( { action: 'desk_save', key: desk.nonce, packed } );
    await ( await fetch( ajaxurl, { method: 'POST', body } ) ).text();
    document.getElementById( 'desk-status' ).textContent = 'Sent.';
} );
"""
# Each changes one text, in the PHP or in the script.
FAULTS = {
    "no such route": ("+ 'hours'", "+ 'hour'", "script_request_refused"),
    "no nonce for REST": ("'X-WP-Nonce'", "'X-Nonce'", "script_request_refused"),
    "no such action": ("action: 'desk_save'", "action: 'desk_store'", "script_request_refused"),
    "nonce under another name": ("key: desk", "nonce: desk", "script_request_refused"),
    "form that nothing awaits": ("!== 'desk-form'", "!== 'desk_form'", "form_failed"),
    "field that is dropped": ("$given['motto'] ?? ''", "'Come in'", "value_lost"),
    "slashes removed twice": (
        "$given['title'] ?? ''",
        "stripslashes( $given['title'] ?? '' )",
        "text_loses_slashes",
    ),
}


@pytest.fixture
def desk(make_plugin):
    def make(old="", new=""):
        assert not old or (DESK + DESK_SCRIPT).count(old) == 1
        return make_plugin(DESK.replace(old, new), files={"desk.js": DESK_SCRIPT.replace(old, new)})

    return make


async def test_the_browser_is_used_unless_the_mode_is_cli(run, desk):
    result = await run(desk(), audit=True)
    assert (result.errors, result.warnings, result.audit.complete) == ([], [], True)
    assert result.test_results.mode == "both"
    assert "script's request desk_save with no nonce as administrator" in result.audit.exercised

    for keys in ({"test_mode": "cli"}, {"using": {"enable_visual": False}}):
        result = await run(
            desk(*FAULTS["no such route"][:2]), enable_checks=["browser-buttons"], **keys
        )
        assert (result.status, result.test_results.mode) == ("passed", "cli")
        assert any(line.startswith("browser-buttons: it needs") for line in result.audit.not_run)


async def test_without_a_working_browser_the_audit_is_incomplete(run, desk, tmp_path):
    using = {"browser_path": tmp_path / "none"}
    result = await run(desk(), enable_checks=["browser-buttons"], using=using)
    assert (result.status, result.audit.complete) == ("passed", False)


@pytest.mark.parametrize("name", FAULTS)
async def test_a_fault_behind_a_script_is_found_and_reproduced(run, desk, name):
    *change, code = FAULTS[name]
    checks = ["typed-text" if code == "text_loses_slashes" else "browser-buttons"]
    result = await run(broken := desk(*change), enable_checks=checks)
    assert codes(result.errors) == [code]
    assert (await run(broken, *result.errors[0].reproduce)).status == "failed"
    assert (await run(desk(), *result.errors[0].reproduce)).errors == []


async def test_a_scripts_request_is_held_to_the_guards_on_both_hosts(run_on_both, desk):
    unchecked = desk(
        "! isset( $_POST['key'] ) || ! wp_verify_nonce( $_POST['key'], 'desk' )", "false"
    )
    # A direct call of the action would find it first.
    result = await run_on_both(unchecked, enable_checks=["guards"], disable_checks=["handlers"])
    assert "script's request desk_save" in only(result.errors, "nonce_missing").message


STEPS = """
    add_shortcode( 'visit', function () {
        wp_enqueue_script( 'visit', plugins_url( 'visit.js', __FILE__ ), [], false, true );
        return '<div id="visit-steps" data-url="' . admin_url( 'admin-ajax.php' ) . '"></div>';
    } );
    add_action( 'wp_ajax_nopriv_visit', function () {
        if ( [ 'Garden', '12' ] === [ $_POST['tour'] ?? '', $_POST['day'] ?? '' ] &&
            is_email( $_POST['mail'] ?? '' ) ) {
            wp_mail_to_guest( $_POST['mail'] );
        }
    } );
"""
STEPS_SCRIPT = """
const root = document.getElementById( 'visit-steps' ), given = { action: 'visit' };
const cards = ( name, texts ) => texts.map( ( text ) =>
    `<span class="pick-${ name }" data-name="${ name }"
        style="cursor:pointer">${ text }</span>` ).join( ' ' );
const steps = [ [ 'tour', cards( 'tour', [ 'Garden', 'Tower' ] ) ], [ 'day', cards( 'day', [ 11, 12, 13 ] ) ],
    [ 'mail', '<input type="email" name="mail">' ] ];
const show = () => root.innerHTML = `${ steps[ 0 ][ 1 ] } <button disabled>Weiter</button>`;
const choose = ( name, value ) => { given[ name ] = value; root.querySelector( 'button' ).disabled = false; };
root.oninput = ( { target } ) => choose( target.name, target.value );
root.onclick = ( { target } ) => {
    if ( target.dataset.name && target.textContent !== '11' ) choose( target.dataset.name,
        target.textContent );
    if ( target.localName !== 'button' ) return;
    steps.shift();
    steps.length ? setTimeout( show, 300 )
        : fetch( root.dataset.url, { method: 'POST', body: new URLSearchParams( given ) } );
};
show();
"""


async def test_it_gets_through_a_form_of_several_steps(run, make_plugin):
    plugin = make_plugin(STEPS, files={"visit.js": STEPS_SCRIPT})
    result = await run(plugin, enable_checks=["browser-buttons"])
    assert "wp_mail_to_guest" in only(result.errors, "php_fatal").message


TICKETS = """
    add_action( 'admin_menu', fn() => add_management_page( 'T', 'T', 'manage_options', 'tickets',
        function () {
        wp_enqueue_script( 'tickets', plugins_url( 'tickets.js', __FILE__ ), [ 'jquery-ui-autocomplete' ] );
        echo '<div id="ticket"><input id="client"><input id="agent"><input id="topic">
            <button id="open">Open a ticket</button></div>';
    } ) );
"""
TICKETS_SCRIPT = """jQuery( ( $ ) => {
    const chosen = new Set();
    $( '#client, #agent' ).autocomplete( {
        source: [ 'Sample client' ], select: ( event ) => void chosen.add( event.target ) } );
    $( '#open' ).on( 'click', () => chosen.size === 2 && $( '#topic' ).val() && openTicket() );
} );"""


async def test_it_picks_what_a_field_suggests(run, make_plugin):
    plugin = make_plugin(TICKETS, files={"tickets.js": TICKETS_SCRIPT})
    error = only((await run(plugin, enable_checks=["browser-buttons"])).errors, "js_exception")
    assert (error.file, error.line) == ("tickets.js", 5)


async def test_a_module_that_is_loaded_as_a_classic_script_gets_its_own_hint(run, make_plugin):
    plugin = make_plugin(TICKETS, files={"tickets.js": "export const open = true;"})
    for mode in ("cli", "both"):
        error = only((await run(plugin, audit=True, test_mode=mode)).errors, "js_exception")
        assert "wp_enqueue_script_module()" in error.hint


TOGGLE = """
    add_action( 'init', function () {
        wp_register_script_module( 'toggle', plugins_url( 'view.js', __FILE__ ),
            [ '@wordpress/interactivity' ] );
        register_block_type( 'sample/toggle', [ 'supports' => [ 'interactivity' => true ],
            'view_script_module_ids' => [ 'toggle' ],
            'render_callback' => fn() => '<div data-wp-interactive="toggle" data-wp-context=\\'{"box":{}}\\'>
                <b data-wp-on--click="actions.flip">More</b></div>' ] );
    } );
"""
TOGGLE_SCRIPT = """import { store, getContext } from '@wordpress/interactivity';
store( 'toggle', { actions: { flip() {
    getContext().bax.isOpen = true;
} } } );
"""


async def test_a_directive_of_a_script_module_is_used(run, make_plugin):
    result = await run(
        make_plugin(TOGGLE, files={"view.js": TOGGLE_SCRIPT}), enable_checks=["browser-buttons"]
    )
    assert [(e.code, e.file, e.line) for e in result.errors] == [("js_exception", "view.js", 3)]
    assert [shot.failure for shot in result.test_results.visual_tests.screenshots] == [True]


@pytest.mark.parametrize(("load", "outcome"), [(0, "passed"), (5, "error")])
async def test_a_page_that_stops_answering_passes_only_on_a_quiet_machine(
    run, desk, monkeypatch, load, outcome
):
    monkeypatch.setattr(os, "getloadavg", lambda: (load * os.cpu_count(),) * 3)
    frozen = desk(
        "event.preventDefault();", "event.preventDefault(); setTimeout( () => { for (;;); } );"
    )
    using = {"browser_timeout": 3000 / max(load, 1)}
    result = await run(frozen, enable_checks=["browser-buttons"], using=using)
    assert (result.status, result.audit.complete) == (outcome, False)
