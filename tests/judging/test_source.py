from hypothesis import given, settings
from hypothesis import strategies as st

from plugincompass.source import tree
from tests.judging.support import source_of


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text("a'\"\\$é{ \n", max_size=10))
def test_a_quoted_string_reads_back_as_it_was(value):
    root = tree.parse(f"<?php f( {tree.php_string(value)} );".encode("latin-1"))
    assert tree.string_value(tree.argument(tree.calls(root, "f")[0], 0)) == value


def test_calls_are_found_in_code_alone():
    source = source_of("// go();\n'go()';\n$a->go();\n\\go();\nfunction go() {}\nego();")
    assert [spot.line for spot in source.calls("go")] == [5]


def test_a_callbacks_name_is_found_behind_its_namespace_or_class():
    source = source_of("f( 'A\\go' );\nf( \"B::go\" );\nf( 'ago' );\nf( 'go on' );")
    assert [spot.line for spot in source.strings("go")] == [2, 3]


def test_the_function_on_a_line_is_the_one_whose_header_is_there():
    source = source_of("function outer() {\n\tadd( function () {\n\t} );\n}")
    kinds = [source.function_at("a.php", line) for line in (2, 3, 4)]
    assert [node and node.type for node in kinds] == [
        "function_definition",
        "anonymous_function",
        None,
    ]
