import pytest

from plugincompass.checks.forms.filling import Style, fill_in
from plugincompass.checks.forms.parsing import forms_in

SCRIPT = """<script>
function preset(n) { if (n) { preset(n - 1); } fill(n); }
const fill = (n) => jQuery('#most').val(n);
function toggle(list) { if (list.value == 'b' && jQuery('#most').val()) { toggle(list.next); } }
</script>"""


def filled(field):
    return fill_in(forms_in(f"{SCRIPT}<form>{field}</form>", "/")[0], Style()).fields


@pytest.mark.parametrize(
    ("handler", "fields"),
    [
        ("preset(2)", {}),
        ("this.form.most.value = 2", {}),
        ("$('#all').prop('checked', true)", {}),
        ("toggle(this)", {"kind": "b"}),
        ("this.value = this.value.trim(); $(this).val('b')", {"kind": "b"}),
        ("defined_elsewhere()", {"kind": "b"}),
    ],
)
def test_a_choice_that_fills_in_other_fields_stays_as_it_is(handler, fields):
    assert filled(f'<select name="kind" onchange="{handler}"><option>a<option>b</select>') == fields


def test_a_required_choice_is_made_all_the_same():
    radio = '<input type="radio" name="kind" value="a" onclick="preset(1)" required>'
    assert filled(radio) == {"kind": "a"}
