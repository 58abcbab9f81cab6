"""Values fit their schemas, and survive being written into a block."""

import json
import random
import re
from datetime import datetime

import pytest

from plugincompass.checks.explore.content import block_text
from plugincompass.checks.explore.values import Value, nested, value_for_schema
from plugincompass.checks.forms.filling import Style, fill_in
from plugincompass.checks.forms.parsing import forms_in
from plugincompass.checks.forms.sample_values import sample_of
from plugincompass.source.dependence import Trust
from plugincompass.source.inputs import inputs_at, inputs_of
from tests.judging.support import source_of


def test_a_number_keeps_to_its_limits():
    rng = random.Random(1)
    for _ in range(300):
        least, step = rng.randint(-50, 50), rng.randint(1, 5)
        most = least + rng.randint(8, 40)
        limits = {"minimum": least, "maximum": most, "multipleOf": step, "exclusiveMinimum": True}
        number = value_for_schema("size", {"type": "integer", **limits}).sent
        assert least < number <= most
        assert number % step == 0


def test_nested_schemas_are_followed():
    code = {"type": "string", "pattern": r"^[A-Z]{2}-\d{3}$"}
    row = {"type": "object", "properties": {"code": code, "kind": {"enum": ["a", "b"]}}}
    value = value_for_schema("rows", {"type": "array", "items": row, "minItems": 2})
    assert (len(value.sent), value.sent[0]["kind"], value.trust) == (2, "a", Trust.DECLARED)
    assert re.fullmatch(code["pattern"], value.sent[0]["code"])


def test_an_object_of_unknown_shape_is_a_guess():
    assert value_for_schema("settings", {"type": "object"}).trust is Trust.GUESSED


def test_bracketed_names_are_nested():
    values = {name: Value(1, Trust.FITTING) for name in ("a[b]", "a[c][d]")}
    assert nested(values) == {"a": {"b": 1, "c": {"d": 1}}}


def test_no_value_ends_a_blocks_comment():
    rng = random.Random(1)
    for _ in range(300):
        text = "".join(rng.choices('-<>"\\/ a}', k=8))
        inner = block_text("a/b", {"text": Value(text, Trust.FITTING)})[len("<!-- wp:a/b ") : -5]
        assert "-->" not in inner
        assert json.loads(inner) == {"text": text}


@pytest.mark.parametrize("listed", ["$kinds", "$this->kinds", "self::KINDS", "array( 'a', 'b' )"])
def test_choices_are_found_wherever_their_list_is_written(listed):
    source = source_of(f"""class A {{ const KINDS = array( 'a', 'b' ); private $more = [ 'c' ];
        private $kinds = [ 'a', 'b' ]; function save() {{ {"$kinds = [ 'a', 'b' ];" * (listed == "$kinds")}
        return in_array( sanitize_key( $_POST['kind'] ?? '' ), {listed} ); }} }}""")
    (read,) = inputs_of(source, next(source.functions_named("save")))
    assert read.choices == ["a", "b"]


@pytest.mark.parametrize(
    ("shown", "format"), [("dd.mm.yyyy", "%d.%m.%Y"), ("MM/DD/YYYY", "%m/%d/%Y")]
)
def test_a_date_is_typed_as_its_placeholder_shows(shown, format):
    (form,) = forms_in(f'<form><input name="day" placeholder="{shown}"></form>', "http://s/")
    typed = datetime.strptime(fill_in(form, Style()).fields["day"], format)
    assert typed.date().isoformat() == sample_of("date", "day")


def test_only_a_header_that_can_be_sent_is_an_input():
    source = source_of("""function f( $r ) { return $_SERVER['HTTP_X_VIEW'] === 'plain'
        || $_SERVER[ 'HTTP_' ] === 'a' || $r->get_header( 'X Y' ) || $_SERVER['HTTP_TO'] === 'é'; }""")
    file, node = next(source.functions_named("f"))
    reads = inputs_at(source, file, node.start_point.row + 1)
    assert [(one.name, one.choices) for one in reads] == [("x-view", ["plain"])]
