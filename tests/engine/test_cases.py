"""Broken plugins are caught, their repaired twins and real plugins are not."""

import json
import re
from pathlib import Path

import pytest

from plugincompass.hosts.embedded.archive import archive_dir
from tests.support import CACHE

CASES = Path(__file__).parent.parent / "fixtures/cases"
KINDS = [
    "parse-error-in-include",
    "admin-function-on-front",
    "woocommerce-class-missing",
    "output-at-activation",
    "dbdelta-bad-sql",
]


def matching(findings, case):
    return [f for f in findings if re.search(case["evidence"], f"{f.message} {f.hint}", re.I)]


@pytest.mark.parametrize("kind", KINDS)
async def test_the_fault_is_found_and_the_twin_is_sound(run, kind):
    case = json.loads((CASES / kind / "case.json").read_text())
    (broken,), (fixed,) = (CASES / kind / "broken").iterdir(), (CASES / kind / "fixed").iterdir()
    result = await run(broken, test_mode=case["mode"])
    is_error = case["severity"] == "error"
    found = matching(result.errors if is_error else result.warnings, case)[0]
    assert result.status == ("failed" if is_error else "passed")
    assert case["file"] in (None, found.file)
    assert case["line"] in (None, found.line)
    twin = await run(fixed, test_mode=case["mode"])
    assert (twin.status, [] if is_error else matching(twin.warnings, case)) == ("passed", [])


@pytest.mark.parametrize("name", ["akismet", "hello.php"])
async def test_the_plugins_that_come_with_wordpress_pass(run, name):
    result = await run(archive_dir(CACHE) / "wp-content/plugins" / name)
    assert (result.status, result.errors) == ("passed", [])
