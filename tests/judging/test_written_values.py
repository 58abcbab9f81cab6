"""The values in a query are read as $wpdb wrote them."""

from hypothesis import given, settings
from hypothesis import strategies as st

from plugincompass.checks.site.writes import values_in

TEXTS = st.lists(st.text("ab ,()=`'\\\n", max_size=12), min_size=1, max_size=4)


@settings(derandomize=True, max_examples=200)
@given(TEXTS)
def test_no_text_is_taken_for_another_column_or_value(texts):
    escaped = (text.replace("\\", "\\\\").replace("'", "\\'") for text in texts)
    row = {f"c{number}": text for number, text in enumerate(escaped)}
    columns, values = ", ".join(f"`{c}`" for c in row), ", ".join(f"'{v}'" for v in row.values())
    assert values_in(f"INSERT INTO `wp_rows` ({columns}) VALUES ({values})") == row
    changes = ", ".join(f"`{column}` = '{value}'" for column, value in row.items())
    assert values_in(f"UPDATE `wp_rows` SET {changes} WHERE `c0` = 7") == row
