"""The manual's links lead somewhere, and its tutorial works."""

import re
import sysconfig
from pathlib import Path

import pytest

from tests.front_ends.tutorial import TUTORIAL, code_blocks, follow_tutorial
from tests.support import ROOT

README = ROOT / "README.md"
PAGES = sorted(ROOT.glob("docs/*.md"))


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.M | re.S)


def relative_links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target for target in targets if not re.match(r"[a-z]+:", target)]


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_every_relative_link_resolves(page):
    assert [link for link in relative_links(page) if not resolves(link, page)] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in PAGES} <= set(relative_links(README))


def test_the_readme_shows_only_output_and_repairs_that_the_tutorial_proves():
    shown = [block for block in code_blocks(README) if block[0] in ("text", "diff")]
    assert shown
    assert set(shown) <= set(code_blocks(TUTORIAL))


@pytest.mark.server
def test_the_tutorial_leads_from_a_broken_plugin_to_a_pass(cli_env, tmp_path):
    follow_tutorial(cli_env, Path(sysconfig.get_path("scripts")), tmp_path)
