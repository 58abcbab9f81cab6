"""What the source says of the input that it expects."""

import json
import random

import pytest

from plugincompass.checks.explore.needed_values import text_for
from plugincompass.checks.forms.structured_values import sample_with
from plugincompass.source.blocks import blocks_of
from plugincompass.source.inputs import inputs_of
from plugincompass.source.steering import Need, Want, ways_into
from plugincompass.source.structure import structure_of
from tests.judging.support import source_of


def decoded_in(code):
    source = source_of(code)
    return sample_with(structure_of(source, *source.calls("json_decode")), "")


def ways_to(condition, before=""):
    source = source_of(f"function f() {{ {before} if ( {condition} ) {{ }} }}")
    at = blocks_of(source.plugin.files["a.php"])[-1].at
    ways = ways_into(source.root("a.php").descendant_for_byte_range(at - 1, at))
    return [{need.key: need.text or need.want for need in way} for way in ways]


def test_any_path_that_the_code_reads_is_in_the_sample():
    rng = random.Random(1)
    for _ in range(200):
        path = [rng.choice(["a", "b", "c", 0]) for _ in range(rng.randint(1, 5))]
        code, closing = "$v0 = json_decode( $text, true );", ""
        for at, key in enumerate(path):
            ways = [f"$v{at + 1} = $v{at}[{key!r}] ?? null;"]
            ways += [f"$v{at + 1} = (array) $v{at}->{key};"] if key else []
            ways += [] if key else [f"foreach ( $v{at} as $k => $v{at + 1} ) {{"]
            code += (way := rng.choice(ways))
            closing += "}" * way.endswith("{")
        value = decoded_in(code + closing)
        for key in path:
            value = value[key]
        assert not isinstance(value, dict)


def test_a_value_is_followed_through_calls_and_the_arrays_around_it():
    code = """
        function load( $text ) { return array( 'ok' => true, 'body' => json_decode( $text, true ) ); }
        function title_of( $row ) { return $row['kind'] === 'book' ? $row['title'] : ''; }
        $loaded = load( $text );
        if ( ! isset( $loaded['body']['error'] ) ) { array_map( 'title_of', $loaded['body']['rows'] ); }
    """
    (row,) = (sample := decoded_in(code))["rows"]
    assert ([*sample], [*row], row["kind"]) == (["rows"], ["kind", "title"], "book")


def test_a_function_that_calls_itself_gives_a_finite_sample():
    code = "function walk( $n ) { foreach ( $n['kids'] as $k ) { walk( $k ); } } walk( json_decode( $t ) );"
    assert 20 < len(json.dumps(decoded_in(code))) < 200


@pytest.mark.parametrize(
    ("condition", "ways"),
    [
        ("isset( $_GET['a'] ) && 'x' === $_GET['b']", [{"a": Want.SOME, "b": "x"}]),
        ("! isset( $_POST['a'] ) || 5 < $_POST['b']", [{"a": Want.ABSENT}, {"b": "6"}]),
        ("strlen( $_POST['a'] ) >= 9", [{"a": "9"}]),
        ("in_array( $row->state, array( 'x', 'y' ), true )", [{"state": "x"}, {"state": "y"}]),
        ("false === is_email( $request->get_param( 'to' ) )", [{"to": Want.MISFIT}]),
        ("! current_user_can( 'edit_posts' )", [{"": Want.LOW_ROLE}]),
        ("is_admin()", []),
    ],
)
def test_a_condition_tells_what_it_needs(condition, ways):
    assert ways_to(condition) == ways


def test_a_variable_stands_for_what_it_was_given():
    assert ways_to("$mode == 'wide'", "$mode = trim( get_option( 'my_mode' ) );") == [
        {"my_mode": "wide"}
    ]


def test_a_text_keeps_its_length_when_it_is_trimmed():
    rng = random.Random(1)
    for _ in range(200):
        length, sent = rng.randint(0, 60), "Sample zqbcdf"[: rng.randint(0, 13)]
        assert len(text_for(Need("a", None, Want.LENGTH, str(length)), sent).strip()) == length


@pytest.mark.parametrize(
    "code",
    [
        "$user = sanitize_text_field( $_POST['a'] ); $user = get_user_by( 'login', $user ); $user->ID;",
        "$post = (int) $_POST['a']; $post->post_title;",
        "title_of( $_POST['a'] );",
    ],
)
def test_a_variable_that_is_used_again_does_not_make_its_input_an_array(code):
    helper = "function title_of( $post ) { $post = get_post( $post ); return $post->post_title; }"
    source = source_of(f"function handle() {{ {code} }} {helper}")
    (read,) = inputs_of(source, *source.functions_named("handle"))
    assert read.structure is None


def test_conditions_without_end_are_given_up():
    assert ways_to(" || ".join(["$_GET['a'] > '\u00b2'"] * 600)) == []
    assert ways_to("$ok", "$ok = $ok && f() || ! $ok && g();" * 30) == []
    assert ways_to(r"preg_match( '/^([a-z]+\s?)+$/', $_POST['a'] )") == []
