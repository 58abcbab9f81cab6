"""On which of a matrix's versions a finding or a screenshot arose."""

from plugincompass.models.result import Finding, RunResult, Screenshot
from plugincompass.reports.digest import run_label


def versions_of(result: RunResult, item: Finding | Screenshot) -> list[str]:
    return [run_label(run) for run in result.runs if run.environment and _has(run, item)]


def _has(run: RunResult, item: Finding | Screenshot) -> bool:
    if isinstance(item, Screenshot):
        return any(shot.path == item.path for shot in run.test_results.visual_tests.screenshots)
    return any(found.identity == item.identity for found in run.errors + run.warnings + run.ignored)
