"""Broken plugins are caught, their repaired twins and real plugins are not."""

import json
import re
import shutil
from pathlib import Path

import pytest

from plugincompass.hosts.embedded.archive import archive_dir
from tests.support import CACHE

CASES = Path(__file__).parent.parent / "fixtures/cases"
KINDS = sorted(case.parent.name for case in CASES.glob("*/case.json"))


def matching(findings, case):
    return [f for f in findings if re.search(case["evidence"], f"{f.message} {f.hint}", re.I)]


def load(kind, twin):
    (plugin,) = (CASES / kind / twin).iterdir()
    return json.loads((CASES / kind / "case.json").read_text()), plugin


@pytest.mark.parametrize("kind", KINDS)
async def test_the_fault_is_found_once_and_repaired_if_it_can_be(run_on_both, kind, tmp_path):
    case, broken = load(kind, "broken")
    result = await run_on_both(broken, test_mode=case["mode"], audit=True)
    is_error = case["severity"] == "error"
    found = matching(result.errors if is_error else result.warnings, case)[0]
    assert result.status == ("failed" if is_error else "passed")
    assert case["file"] in (None, found.file)
    assert case["line"] in (None, found.line)
    assert len({error.line for error in result.errors}) == len(result.errors)
    if case["fixable"]:
        copy = shutil.copytree(broken, tmp_path / broken.name)
        fixed = await run_on_both(copy, test_mode=case["mode"], audit=True, auto_fix=True)
        assert (fixed.errors, [fix.applied for fix in fixed.fixes]) == ([], [True])


@pytest.mark.parametrize("kind", KINDS)
async def test_the_repaired_twin_is_sound(run, kind):
    case, fixed = load(kind, "fixed")
    result = await run(fixed, test_mode=case["mode"], audit=True, strict=True)
    assert result.errors == []


@pytest.mark.parametrize("name", ["akismet", "hello.php"])
async def test_the_plugins_that_come_with_wordpress_pass(run, name):
    result = await run(archive_dir(CACHE) / "wp-content/plugins" / name, audit=True, auto_fix=True)
    assert (result.status, result.errors, result.fixes) == ("passed", [], [])
