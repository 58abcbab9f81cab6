import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugincompass.models.problems import InvalidRequest
from plugincompass.plugins.versions import compare_versions, fits

suffixes = st.sampled_from(["", "", "-beta", "-beta2", "RC1", "-rc.2", "a", "-dev", "pl1", "-x"])
versions = st.builds(
    lambda numbers, suffix: ".".join(map(str, numbers)) + suffix,
    st.lists(st.sampled_from([0, 1, 2, 10]), min_size=1, max_size=3),
    suffixes,
)


@settings(derandomize=True, max_examples=15, deadline=None, database=None)
@given(st.lists(st.tuples(versions, versions), min_size=30, max_size=30))
def test_versions_compare_as_in_php(pairs):
    code = "echo json_encode(array_map(fn($p) => version_compare(...$p), json_decode($argv[1])));"
    told = subprocess.run(["php", "-n", "-r", code, json.dumps(pairs)], capture_output=True)
    assert [compare_versions(*pair) for pair in pairs] == json.loads(told.stdout)


@pytest.mark.parametrize(
    ("wanted", "fitting"),
    [("8.1.0", ["8.1.0"]), (">=8.0", ["8.1.0", "10.0"]), (">7, <10", ["7.9", "8.1.0"])],
)
def test_ranges(wanted, fitting):
    assert [version for version in ("7.9", "8.1.0", "10.0") if fits(version, wanted)] == fitting


def test_a_malformed_range_is_refused():
    with pytest.raises(InvalidRequest):
        fits("1.0", ">= about eight")
