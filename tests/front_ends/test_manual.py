"""The manual's links lead somewhere, and the examples of its README and tutorial work."""

import json
import re
import shlex
import shutil
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
import yaml

from tests.front_ends.support import run_cli
from tests.front_ends.tutorial import code_blocks, follow, follow_tutorial
from tests.support import ROOT

README = ROOT / "README.md"
PAGES = sorted(ROOT.glob("docs/*.md"))
PROGRAMS = Path(sysconfig.get_path("scripts"))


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


def kind_of(block):
    """Which test below has it. None if there is no such test."""
    language, text = block
    if language != "sh":
        return {"text": "run", "diff": "run", "yaml": "spec", "python": "python"}.get(language)
    programs = {line.split()[0] for line in text.splitlines() if line.strip()}
    kinds = {"run": {"cp", "plugincompass"}, "install": {"python3", "pip"}, "make": {"make"}}
    return next((kind for kind, known in kinds.items() if programs <= known), None)


def readme_blocks(kind):
    blocks = [block for block in code_blocks(README) if kind_of(block) == kind]
    assert blocks
    return blocks


def readme_commands(kind):
    lines = (line for _, text in readme_blocks(kind) for line in text.splitlines())
    return [shlex.split(line, comments=True) for line in lines]


@pytest.fixture
def vendor_login(tmp_path):
    """A copy, at the place that it has in the checkout."""
    return shutil.copytree(ROOT / "examples/vendor-login", tmp_path / "examples/vendor-login")


def test_every_block_of_the_readme_has_a_test():
    assert [block for block in code_blocks(README) if not kind_of(block)] == []


@pytest.mark.parametrize("block", [("json", "{}\n"), ("", "make\n"), ("sh", "make\nnpm test\n")])
def test_a_block_that_nothing_runs_is_noticed(block):
    assert kind_of(block) is None


def test_the_readme_installs_this_package():
    """These lines need a network. test_installation.py installs the package without one."""
    assert readme_commands("install") == [
        ["python3", "-m", "venv", ".venv", "&&", ".", ".venv/bin/activate"],
        ["pip", "install", "."],
    ]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert "plugincompass" in project["scripts"]
    assert f"Python {project['requires-python'].removeprefix('>=')} or later" in prose(README)


def test_the_readme_names_only_make_targets_that_exist():
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"), re.M)
    assert {target for _, target in readme_commands("make")} <= set(targets)


@pytest.mark.server
def test_the_readme_leads_from_a_broken_plugin_to_a_pass(cli_env, tmp_path):
    assert follow(readme_blocks("run"), cli_env, PROGRAMS, tmp_path) == [1, 0]


@pytest.mark.server
def test_the_scenarios_in_the_readme_pass(cli_env, vendor_login, tmp_path):
    for _, spec in readme_blocks("spec"):
        (vendor_login / "plugincompass.yml").write_text(spec, "utf-8")
        done = run_cli(cli_env, "test", vendor_login, "--no-audit", "--json", cwd=tmp_path)
        assert done.returncode == 0, done.stdout
        result = json.loads(done.stdout)
        steps = result["test_results"]["cli_tests"]["results"]
        passed = {step["name"] for step in steps if step["status"] == "passed"}
        assert {one["name"] for one in yaml.safe_load(spec)["test_scenarios"]} <= passed
        assert result["warnings"] == []


@pytest.mark.server
def test_the_python_in_the_readme_prints_a_pass(cli_env, vendor_login, tmp_path):
    for _, code in readme_blocks("python"):
        done = run_cli(cli_env, code, cwd=tmp_path, command=[sys.executable, "-c"])
        assert (done.returncode, done.stdout) == (0, "passed []\n"), done.stderr


@pytest.mark.server
def test_the_tutorial_leads_from_a_broken_plugin_to_a_pass(cli_env, tmp_path):
    follow_tutorial(cli_env, PROGRAMS, tmp_path)


def test_the_documented_workflow_uploads_the_sarif_that_it_writes():
    text = next(text for language, text in code_blocks(ROOT / "docs/ci.md") if language == "yaml")
    workflow = yaml.safe_load(text)
    assert workflow["permissions"].items() >= {("security-events", "write"), ("actions", "read")}
    steps = workflow["jobs"]["test"]["steps"]
    (words,) = [shlex.split(one["run"]) for one in steps if "--sarif" in one.get("run", "")]
    (upload,) = [one for one in steps if one.get("uses", "").endswith("/upload-sarif@v4")]
    assert upload["with"]["sarif_file"] == words[words.index("--sarif") + 1]
    assert upload["if"] == "always()"


@pytest.mark.server
def test_the_demo_passes(cli_env):
    recipe = re.search(r"^demo:.*\n\t\S+ (.*)", (ROOT / "Makefile").read_text("utf-8"), re.M)[1]
    done = run_cli(cli_env, *shlex.split(recipe), cwd=ROOT)
    assert (done.returncode, "PASSED" in done.stdout) == (0, True), done.stdout
