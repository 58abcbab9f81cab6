"""Every report gives the same answers: does it work, what was not tried, and what comes next."""

import json
import os
import pty
import re
import select
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.async_api import expect
from selectolax.lexbor import LexborHTMLParser

from plugincompass.builder.projects import Item
from plugincompass.cli import progress
from plugincompass.hosts.base import Platform
from plugincompass.models.events import PhaseStarted, Queued, StepStarted
from plugincompass.models.result import Screenshot
from plugincompass.reports.agent_data import agent_data
from plugincompass.reports.agent_text import render_agent_text
from plugincompass.reports.github import annotations, job_summary
from plugincompass.reports.html import render_html
from plugincompass.reports.junit import render_junit
from plugincompass.reports.sarif import render_sarif
from plugincompass.run.matrix import sum_up
from plugincompass.web.rendering import render
from tests.front_ends.test_ci_reports import HERE, fault
from tests.front_ends.test_reports import ENVIRONMENT, result, terminal_text
from tests.web.pages import browsing, unfold

SANDBOXED = ENVIRONMENT | {"sandbox": "bubblewrap"}


def text_of(html):
    return LexborHTMLParser(html).body.text(separator=" ")


def junit(run):
    root = ElementTree.fromstring(render_junit(run))
    return " ".join([*root.itertext(), *(v for node in root.iter() for v in node.attrib.values())])


SURFACES = {
    "terminal": terminal_text,
    "agent": render_agent_text,
    "agent's data": lambda run: json.dumps(agent_data(run)),
    "html": lambda run: text_of(render_html(run)),
    "junit": junit,
    "sarif": lambda run: render_sarif(run, HERE).decode(),
    "job summary": lambda run: text_of(job_summary(run, HERE)),
    "card": lambda run: text_of(render("item.html", item=Item(kind="test", result=run))),
}


@pytest.fixture(params=SURFACES)
def shown(request):
    return lambda run: " ".join(SURFACES[request.param](run).split())


def steps(count, status="passed"):
    listed = [{"name": f"Step {n}", "type": "custom", "status": status} for n in range(count)]
    return {"cli_tests": {"results": listed}}


SHALLOW = result(
    "passed",
    plugin_slug="shop",
    environment=SANDBOXED | {"stand_ins": ["SQLite for MariaDB"]},
    coverage={"reached": 10, "total": 40},
    audit={
        "complete": False,
        "untried": 29,
        "skipped": [f"admin page report-{n}: the budget was spent" for n in range(29)],
    },
)


def test_a_pass_says_what_it_leaves_out_and_what_to_do(shown):
    text = shown(SHALLOW)
    assert (
        "shop passed every check that ran. 10 of 40 blocks of its PHP ran (25%). The audit is "
        "incomplete: 29 steps went untried. Stand-ins: SQLite for MariaDB."
    ) in text
    assert "admin page report-0" in text and "the budget was spent" in text
    assert "What was not tried is not verified." in text
    assert "Nothing has to change" not in text


@pytest.mark.parametrize("audit", [None, {"only": ["syntax"]}])
def test_a_pass_without_the_audit_says_so(shown, audit):
    text = shown(result("passed", audit=audit))
    assert "The audit was off" in text and "Test with the audit on" in text


def test_only_a_whole_and_clean_pass_needs_no_change(shown):
    assert "Nothing has to change" in shown(result("passed", audit={}))


def test_a_check_that_did_not_run_is_not_passed_over(shown):
    text = shown(result("passed", audit={"not_run": ["browser-buttons: it needs a browser"]}))
    assert "Not run: 1 check." in text and "do not report them as verified" in text


def test_junit_counts_what_the_audit_skipped():
    assert ElementTree.fromstring(render_junit(SHALLOW)).get("skipped") == "29"


@pytest.mark.parametrize("name", ["terminal", "agent", "html", "job summary"])
def test_a_failed_run_counts_its_errors_before_the_steps_that_passed(name):
    run = result(errors=[fault(3, "a();")], test_results=steps(3))
    assert "1 error, 3 steps passed" in SURFACES[name](run)


def test_a_clean_pass_fits_in_15_lines_and_verbose_has_the_rest():
    unreached = [{"file": "a.php", "line": n, "name": "refund " * 30} for n in range(50)]
    run = result(
        "passed",
        plugin_slug="a-plugin-with-a-long-name",
        environment=SANDBOXED,
        test_results=steps(40),
        coverage={"reached": 100, "total": 400, "unreached": unreached},
        audit={
            "exercised": [f"page {n}" for n in range(300)],
            "skipped": [f"{'link ' * 40}{n}: it leaves the site" for n in range(9)],
            "notes": ["It leaves an option behind."],
        },
        timings={"deploy": 7},
        site_id="test-0123456789ab",
        artifacts_path="runs/sess_1",
    )
    brief, whole = terminal_text(run, verbose=False, width=80), terminal_text(run)
    assert len(brief.splitlines()) <= 15
    for detail in ("Step 39", "page 299", "deploy 7 ms", "a.php:49", "an option behind"):
        assert detail in " ".join(whole.split()) and detail not in brief


def matrix():
    unavailable = {"code": "version_unavailable", "message": "No PHP 5.2", "source": "request"}
    audit = {"exercised": ["cron cart_sweep"], "skipped": ["link Export: it is too large"]}
    runs = {
        Platform("5.2"): result("invalid", errors=[unavailable], plugin_slug="shop"),
        Platform("8.2"): result(errors=[fault(3, "a();")], environment=SANDBOXED, audit=audit),
    }
    return sum_up(runs, "sess_1")


def test_a_fault_in_a_matrix_outranks_a_version_that_cannot_be_had(shown):
    text = shown(matrix())
    assert "shop has faults to fix. 1 of 2 versions got no verdict. The audit skipped 1" in text
    assert "Some versions were not tested" in text and "link Export" in text


def test_a_matrix_that_passed_where_it_ran_was_not_untested(shown):
    runs = {Platform("5.2"): matrix().runs[0], Platform("8.2"): result("passed")}
    assert "shop passed on some versions, and could not be tested" in shown(sum_up(runs, "sess_1"))


@pytest.mark.parametrize("name", ["terminal", "html", "junit"])
def test_a_matrix_shows_each_run_s_audit(name):
    assert "cron cart_sweep" in SURFACES[name](matrix())


@pytest.mark.parametrize("name", ["terminal", "agent", "html", "job summary", "card"])
def test_a_stopped_run_is_no_error_of_the_host(name):
    stop = {"code": "interrupted", "message": "The run was stopped.", "source": "host"}
    text = SURFACES[name](result("error", errors=[stop], test_results=steps(2, "skipped")))
    assert re.search("STOPPED|Stopped|(:|was) stopped", text) and "Step 1" in text
    assert not re.search("host|interrupted|1 error", text)
    assert annotations(result("error", errors=[stop]), HERE) == []


@pytest.mark.parametrize("name", ["junit", "sarif"])
def test_a_stopped_run_is_no_pass_for_a_machine(name):
    stop = {"code": "interrupted", "message": "The run was stopped.", "source": "host"}
    assert "The run was stopped." in SURFACES[name](result("error", errors=[stop]))


@pytest.mark.parametrize("name", ["terminal", "agent", "html", "job summary", "card"])
def test_a_grade_is_shown(name):
    text = SURFACES[name](result("passed", grade={"caught": 3, "total": 4}))
    assert "caught 3 of 4 planted bugs" in " ".join(text.split())


def test_the_next_steps_are_in_the_json_and_lead_the_agent_s_data():
    assert SHALLOW.model_dump()["next_steps"] == SHALLOW.next_steps != []
    assert list(agent_data(SHALLOW))[:4] == ["status", "ok", "summary", "next_steps"]


def test_no_more_annotations_are_sent_than_github_keeps():
    many = [fault(line, "") for line in range(1, 40)]
    lines = annotations(result(errors=many, warnings=many), HERE)
    assert [line.split()[0] for line in lines] == ["::error"] * 10 + ["::warning"] * 10


@pytest.mark.server
async def test_tall_screenshots_and_a_matrix_s_audit_are_shown_whole(tmp_path):
    run, sizes = matrix(), [(1280, 4000), (390, 4000)]
    for size in sizes:
        Image.new("RGB", size, "grey").save(path := tmp_path / f"{size[0]}.png")
        run.test_results.visual_tests.screenshots.append(
            Screenshot(name="tall", path=str(path), url="/")
        )
    async with browsing() as page:
        await page.set_content(render_html(run))
        boxes = [await picture.bounding_box() for picture in await page.locator("img").all()]
        await unfold(page)
        await expect(page.get_by_text("cron cart_sweep")).to_be_visible()
    shapes = [box["height"] / box["width"] for box in boxes]
    assert shapes == pytest.approx([height / width for width, height in sizes], rel=0.02)


def test_a_log_hears_of_a_long_audit_now_and_then(monkeypatch, capsys):
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    now = 0
    tell = progress.PlainProgress(verbose=False)
    tell(Queued(place=2))
    tell(PhaseStarted(phase="audit", message="Auditing"))
    for now in range(1, 13):
        tell(StepStarted(name=f"page {now}"))
    assert capsys.readouterr().err.splitlines() == [
        "Waiting for a lane: number 2 in the queue",
        "Step 5: page 5",
        "Step 10: page 10",
    ]


def test_a_terminal_shows_the_step_that_is_running():
    program = """
from plugincompass.cli.progress import show_progress
from plugincompass.models.events import StepStarted
with show_progress(plain=False) as tell:
    tell(StepStarted(name="Audit: front page"))
    input()
"""
    ours, terminal = pty.openpty()
    command, env, seen = [sys.executable, "-c", program], {"TERM": "xterm"}, b""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=terminal, env=env) as process:
        os.close(terminal)
        while b"Step 1: Audit: front page" not in seen and select.select([ours], [], [], 60)[0]:
            seen += os.read(ours, 4096)
        process.communicate(b"\n")
    os.close(ours)
    assert b"Step 1: Audit: front page" in seen
