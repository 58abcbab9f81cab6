"""The rule and the variation that docs/contributing.md shows work as one new file each."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, line_of

EXAMPLE = re.compile(r"```python\n# (checks/\S+)\n(.*?)```", re.S)


@pytest.mark.server
def test_they_are_listed_run_reported_and_documented(tmp_path, cli_env, make_plugin):
    package = shutil.copytree(ROOT / "src/plugincompass", tmp_path / "src/plugincompass")
    for path, code in EXAMPLE.findall((ROOT / "docs/contributing.md").read_text()):
        (package / path).write_text(code)
    # A template belongs to the PHP's real folder, so the link saves building another.
    shutil.rmtree(package / "php")
    (package / "php").symlink_to(ROOT / "src/plugincompass/php")

    def python(*arguments):
        env = {**cli_env, "PYTHONPATH": str(package.parent)}
        return subprocess.run([sys.executable, *arguments], env=env, capture_output=True).stdout

    listed = json.loads(python("-m", "plugincompass", "checks", "--json"))
    assert "contributors" in [check["id"] for check in listed]
    plugin = make_plugin("""
        add_shortcode( 'a', fn() => 'Lorem ipsum' );
        add_shortcode( 'b', fn() => current_user_can( 'contributor' ) ? boom() : 'B' );
    """)
    errors = json.loads(python("-m", "plugincompass", "test", plugin, "--json"))["errors"]
    assert [(error["code"], error["line"], len(error["reproduce"])) for error in errors] == [
        ("filler_text", line_of(plugin, "Lorem"), 1),
        ("php_fatal", line_of(plugin, "boom"), 1),
    ]
    python(ROOT / "scripts/write-reference", tmp_path)
    assert "A page shows filler." in (tmp_path / "findings.md").read_text()
    assert "as a contributor" in (tmp_path / "checks.md").read_text()
