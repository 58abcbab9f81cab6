import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugincompass.source.blocks import blocks_of
from plugincompass.source.instrumentation import instrument
from plugincompass.source.markers import Markers, without_markers
from plugincompass.source.plugin_source import is_own_code
from tests.judging.test_instrumentation import outcome

# Each holds others at @, and is given with the number of its own blocks.
SHAPES = {
    "if ( $t ) {@} else {echo 'no';}": 2,
    "if ( ! $t ) { // no\n} elseif ( $t ) {?>text<?php @} else if ( 0 ) {}": 3,
    "if ( ! $t ): ?>a<?php elseif ( 0 ):else:?>\nb<?php @ endif;": 3,
    "foreach ( [ 1, 2 ] as $v ) : ?>é<?php @ endforeach;": 1,
    "for ( $i = 0; $i < 0; $i++ ): echo 1; endfor; for ( ;; ) {@ break; }": 2,
    "while ( 0 ): endwhile; do {@} while ( 0 );": 2,
    "switch ( 2 ) { case 1: case 2: {@} case 3; echo 3; break; default:echo 4; }": 3,
    "switch ( 1 ): ?>\n<?php case $t ? 1 : 0: ?>one<?php @ break; endswitch;": 1,
    "try {@ throw new \\Error(); } catch ( \\Error $e ) {} finally {echo __LINE__;}": 3,
    "foreach ( ( function () use ( $t ) {yield 1; @} )() as $v ) echo $v;": 1,
    "( new class { function m( $t ) {static $n = 1; @} } )->m( $t );": 1,
    'declare( ticks=1 ) {@} {echo "{$t} ${t} if (1) {}";}': 0,
    "if ( $t ) {error_reporting( 0 ); @} if ( 0 ) {exit;}": 2,
}
PRINT_REACHED = "echo count( $GLOBALS['plugincompass_blocks'] ?? [] );"


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.sampled_from(["@", "namespace N {@}", "declare(strict_types=1); @"]),
    st.lists(st.sampled_from(list(SHAPES)), min_size=1, max_size=4),
)
def test_marked_code_keeps_its_lines_and_its_behaviour(start, shapes):
    code = start.replace("@", "error_reporting( 0 ); $t = 1;\n@")
    for shape in shapes:
        code = code.replace("@", f"{shape}\n")
    code, markers = f"<?php {code.replace('@', 'echo __LINE__;')}".encode(), Markers()
    changed = instrument("a.php", code, markers=markers)
    assert len(markers.blocks) == sum(SHAPES[shape] for shape in shapes)
    assert changed.count(b"\n") == code.count(b"\n")
    assert outcome(changed) == outcome(code)
    assert without_markers(changed.decode()).encode() == instrument("a.php", code)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_kind_of_block_is_found_alone_and_in_capitals(shape):
    assert len(blocks_of(f"<?php {shape.replace('@', '').upper()}".encode())) == SHAPES[shape]


def test_a_table_of_data_is_not_parsed(monkeypatch):
    monkeypatch.setattr("plugincompass.source.blocks.parse_once", pytest.fail)
    assert blocks_of(b"<?php return [ 'format' => 'https://example.org/{gif}' ];") == ()


def test_only_the_blocks_that_run_are_marked_as_run():
    code = (
        f"<?php function f() {{ if ( 0 ) {{}} else {{}} }} function g() {{}} f(); {PRINT_REACHED}"
    )
    assert outcome(instrument("a.php", code.encode(), markers=Markers())) == (0, b"2")


def test_a_block_knows_its_name_and_the_one_around_it():
    code = b"<?php class A {\n#[B]\npublic function m() {\nif ( 1 ) {\n}else{}\n}\n}"
    assert [(b.name, b.line, b.parent) for b in blocks_of(code)] == [
        ("A::m", 3, None),
        ("if ( 1 )", 4, 0),
        ("else", 5, 0),
    ]


@pytest.mark.parametrize(
    "code", [b"<?php if (1) {", b"<?php if (1) {} __halt_compiler();", b"<p><? if (1) {} ?>"]
)
def test_code_that_a_marker_might_change_has_no_blocks(code):
    assert blocks_of(code) == ()


def test_bundled_libraries_are_not_the_plugins_own():
    files = ["lib/a.php", "vendor.php", "a/vendor/b.php", "inc/Freemius/a.php", "x/Parsedown.php"]
    assert list(filter(is_own_code, files)) == ["lib/a.php", "vendor.php"]
