"""Follows docs/tutorial.md as a reader does, so that the page cannot drift from the product.

An `sh` block is run, a `text` block must be in the output before it, and a `diff` is applied.
"""

import os
import re
import shutil
from pathlib import Path

import yaml

from tests.front_ends.support import run_cli
from tests.support import ROOT

TUTORIAL = ROOT / "docs/tutorial.md"
PLUGIN = "opening-hours"


def code_blocks(page: Path) -> list[tuple[str, str]]:
    """Each block's language and text."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)


def follow_tutorial(env: dict[str, str], programs: Path, folder: Path) -> None:
    """`programs` is the folder whose `plugincompass` the reader has on PATH."""
    assert (programs / "plugincompass").exists()
    env = env | {"PATH": f"{programs}{os.pathsep}{env['PATH']}"}
    shutil.copytree(ROOT / "examples" / PLUGIN, folder / "examples" / PLUGIN)
    blocks, statuses = code_blocks(TUTORIAL), []
    for (language, text), (next_language, shown) in zip(
        blocks, [*blocks[1:], ("", "")], strict=True
    ):
        if language == "sh":
            done = run_cli(env, text, cwd=folder, command=["sh", "-ec"])
            _check_output(done, shown if next_language == "text" else "")
            last_command = text.strip()
            statuses.append(done.returncode)
        elif language == "diff":
            _apply(text, folder / PLUGIN / f"{PLUGIN}.php")
        elif language == "yaml":
            assert yaml.safe_load(text)["jobs"]["test"]["steps"][-1]["run"] == last_command
    assert statuses == [1, 0, 0, 1, 0]
    assert "The shop is closed on Sundays" in (folder / "reports/junit.xml").read_text("utf-8")


def _check_output(done, shown: str) -> None:
    assert done.returncode == ("FAILED" in shown), done.stdout + done.stderr
    # The terminal's width decides where the report wraps.
    printed = " ".join(done.stdout.split())
    for line in shown.splitlines():
        assert " ".join(line.split()) in printed, done.stdout


def _apply(diff: str, file: Path) -> None:
    old, new = (line[1:] for line in diff.splitlines())
    source = file.read_text()
    assert source.count(old) == 1, old
    file.write_text(source.replace(old, new))
