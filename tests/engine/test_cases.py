"""Broken plugins are caught, their repaired twins and sound plugins are not.

tests/fixtures/cases/README.md describes a case.
"""

import json
import re
import shutil

import pytest

from plugincompass.hosts.embedded.archive import archive_dir
from plugincompass.plugins.spec_file import read_spec
from plugincompass.reports.reproduction import reproduction
from tests.support import CACHE, ROOT, required_plugin


class Case:
    def __init__(self, folder):
        self.folder = folder
        self.group = folder.parent.name
        self.facts = json.loads((folder / "case.json").read_text())

    def has(self, name):
        return (self.folder / name).exists()

    def copy(self, twin, to):
        (plugin,) = (self.folder / twin).iterdir()
        return shutil.copytree(plugin, to / plugin.name)

    def reported(self, result):
        """The findings of this fault, wherever they point."""
        lists = {"error": result.errors, "warning": result.warnings}
        lists["any"] = result.errors + result.warnings
        return [
            finding
            for finding in lists[self.facts["severity"]]
            if finding.code == self.facts["code"]
            and re.search(self.facts.get("evidence", ""), f"{finding.message} {finding.hint}", re.I)
        ]

    def is_in_place(self, finding):
        places = self.facts["places"]
        return not places or any(is_at(finding, place) for place in places)


CASES = [Case(file.parent) for file in sorted(ROOT.glob("tests/fixtures/cases/*/*/case.json"))]


def is_at(finding, place):
    file, _, lines = place.partition(":")
    first, _, last = lines.partition("-")
    on_line = not lines or int(first) <= (finding.line or 0) <= int(last or first)
    return finding.file == file and on_line


def told(result):
    return [(f.code, f.file, f.line, f.message) for f in result.errors + result.warnings]


def each_case(applies, *, crashes_on_both=False):
    def hosts(case):
        both = case.facts.get("both_hosts") or (crashes_on_both and case.group == "crashes")
        return ["embedded", "ssh"] if both else ["embedded"]

    chosen = [
        pytest.param(case, host, id=f"{case.group}/{case.folder.name}-{host}")
        for case in filter(applies, CASES)
        for host in hosts(case)
    ]
    return pytest.mark.parametrize(("case", "host"), chosen)


@pytest.fixture
def run_case(case, host, run, request):
    required = [required_plugin(slug) for slug in case.facts.get("requires", [])]
    using = dict(request.getfixturevalue("ssh_settings")) if host == "ssh" else None
    usual = {"test_mode": case.facts["mode"], "audit": True, "required_plugins": required}
    if case.has("previous"):
        (usual["upgrade_from"],) = (case.folder / "previous").iterdir()

    def run_case(plugin, **fields):
        if case.facts.get("zip"):
            plugin = shutil.make_archive(str(plugin), "zip", plugin.parent, plugin.name)
        return run(plugin, using=using, **usual | fields)

    return run_case


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.group}/{case.folder.name}")
def test_no_case_goes_untested(case):
    if case.has("fixed"):
        assert case.has("broken")
        assert case.facts.keys() >= {"code", "severity", "places"}
    else:
        assert case.has("sound") or (case.has("broken") and case.has("keeps.yml"))


@each_case(lambda case: case.has("broken") and "code" in case.facts, crashes_on_both=True)
async def test_the_fault_is_found_once_and_in_its_place(case, run_case, tmp_path):
    result = await run_case(case.copy("broken", tmp_path))
    assert any(map(case.is_in_place, case.reported(result))), told(result)
    statuses = {"error": ["failed"], "warning": ["passed"], "any": ["passed", "failed"]}
    assert result.status in statuses[case.facts["severity"]], told(result)
    assert len({(e.file, e.line) for e in result.errors}) == len(result.errors), told(result)
    errors = [finding for finding in case.reported(result) if finding in result.errors]
    if case.group in ("behaviour", "security"):
        for number, error in enumerate(filter(case.is_in_place, errors)):
            await check_reproduction(error, case, run_case, tmp_path / f"again-{number}")


async def check_reproduction(error, case, run_case, folder):
    """As a report shows them, its scenarios fail on the broken plugin and pass on the twin."""
    assert error.reproduce, f"{error.code} does not say how to reproduce it"
    plugins = {twin: case.copy(twin, folder / twin) for twin in ("broken", "fixed")}
    (folder / "pasted.yml").write_text(shown := reproduction(error))
    spec = read_spec(folder / "pasted.yml")
    assert spec == {"test_scenarios": error.reproduce}
    for twin, status in (("broken", "failed"), ("fixed", "passed")):
        result = await run_case(plugins[twin], audit=False, **spec)
        assert result.status == status, (twin, told(result), shown)


@each_case(lambda case: case.facts.get("fixable"), crashes_on_both=True)
async def test_the_fault_is_repaired(case, run_case, tmp_path):
    result = await run_case(case.copy("broken", tmp_path), auto_fix=True)
    assert (result.errors, case.reported(result)) == ([], [])
    assert [(fix.code, fix.applied) for fix in result.fixes] == [(case.facts["code"], True)]


@each_case(lambda case: case.has("keeps.yml"))
async def test_no_fix_breaks_what_worked(case, run_case, tmp_path):
    plugin = case.copy("broken", tmp_path)
    fixing = await run_case(plugin, auto_fix=True)
    assert fixing.status in ("passed", "failed"), told(fixing)
    result = await run_case(plugin, **read_spec(case.folder / "keeps.yml"))
    assert (result.status, result.errors) == ("passed", []), [fix.diff for fix in fixing.fixes]


@each_case(lambda case: case.has("fixed"))
async def test_the_repaired_twin_is_sound(case, run_case, tmp_path):
    # Elsewhere a twin may earn warnings that have nothing to do with its fault.
    is_strict = case.group == "crashes"
    result = await run_case(case.copy("fixed", tmp_path), strict=is_strict)
    assert (result.status, result.errors, case.reported(result)) == ("passed", [], []), told(result)


@each_case(lambda case: case.has("sound"))
async def test_a_sound_plugin_is_not_blamed(case, run_case, tmp_path):
    result = await run_case(case.copy("sound", tmp_path))
    assert (result.status, result.errors) == ("passed", [])
    if not case.facts.get("may_warn"):
        assert [warning for warning in result.warnings if warning.source == "plugin"] == []


@pytest.mark.parametrize("name", ["akismet", "hello.php"])
async def test_the_plugins_that_come_with_wordpress_pass(run, name):
    result = await run(archive_dir(CACHE) / "wp-content/plugins" / name, audit=True, auto_fix=True)
    assert (result.status, result.errors, result.fixes) == ("passed", [], [])
