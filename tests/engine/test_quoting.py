import json
import subprocess
from urllib.parse import urlencode

from hypothesis import given, settings
from hypothesis import strategies as st

from plugincompass.checks.actions.requests import form_fields
from plugincompass.checks.placeholders import fill_shell_line

quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)
awkward = st.text(" a'\"\\$`(){};&*é#!", min_size=1, max_size=12)
LINES = [
    "printf %s {x}",
    "printf %s '{x}'",
    'printf %s "{x}"',
    'printf %s "$(printf %s {x})"',
    """: "it's" 'say "\\' \\"; printf %s "$(printf %s '{x}')" """,
]


@quick
@given(awkward, st.sampled_from(LINES))
def test_a_placeholder_stays_one_word_of_text_in_any_quotes(value, line):
    filled = fill_shell_line(line, {"{x}": value})
    assert subprocess.run(["bash", "-c", filled], capture_output=True, text=True).stdout == value


names = st.text("abc", min_size=1, max_size=3)
nested = st.recursive(
    awkward,
    lambda inner: st.lists(inner, min_size=1) | st.dictionaries(names, inner, min_size=1),
    max_leaves=5,
)


@quick
@given(st.dictionaries(names, nested, min_size=1))
def test_php_reads_form_data_back_as_it_was_given(data):
    code = "parse_str(stream_get_contents(STDIN), $fields); echo json_encode($fields);"
    form = urlencode(list(form_fields(data)))
    read = subprocess.run(["php", "-n", "-r", code], input=form, capture_output=True, text=True)
    assert json.loads(read.stdout) == data
