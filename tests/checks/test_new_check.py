"""One new file is all that a check needs."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

NEW_CHECK = '''
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import Request
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType

FILLER_TEXT = FindingType("filler_text", "behaviour", "error", "A page shows filler.", "Write it.")


@check("filler", "behaviour", on_by_default=False)
async def filler(session):
    """Looks for filler text on the front page."""
    page = await session.visit("front page", Request("/"))
    if "Lorem" in page.text:
        session.report(Fault(FILLER_TEXT, session.blame.of_text("Lorem"), "It shows Lorem."))
'''


@pytest.mark.server
def test_it_is_listed_run_reported_and_documented(tmp_path, cli_env, make_plugin):
    package = shutil.copytree(ROOT / "src/plugincompass", tmp_path / "src/plugincompass")
    (package / "checks/audit/filler.py").write_text(NEW_CHECK)
    # A template belongs to the PHP's real folder, so the link saves building another.
    shutil.rmtree(package / "php")
    (package / "php").symlink_to(ROOT / "src/plugincompass/php")

    def python(*arguments):
        env = {**cli_env, "PYTHONPATH": str(package.parent)}
        return subprocess.run([sys.executable, *arguments], env=env, capture_output=True).stdout

    listed = json.loads(python("-m", "plugincompass", "checks", "--json"))
    assert "filler" in [check["id"] for check in listed]
    plugin = make_plugin("add_action( 'wp_footer', fn() => print( 'Lorem' ) );")
    flags = ("--no-audit", "--enable", "filler", "--json")
    (error,) = json.loads(python("-m", "plugincompass", "test", plugin, *flags))["errors"]
    assert (error["code"], error["line"], error["hint"]) == ("filler_text", 6, "Write it.")
    python(ROOT / "scripts/write-reference", tmp_path)
    assert "A page shows filler." in (tmp_path / "findings.md").read_text()
    assert "Looks for filler text" in (tmp_path / "checks.md").read_text()
