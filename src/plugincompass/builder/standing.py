"""What all the tests of one state of a plugin's files add up to."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from plugincompass.builder.projects import Item
from plugincompass.models.result import Finding, RunResult


class Standing(NamedTuple):
    verdict: Literal["passed", "failed", "untested"]
    # The errors that no later test has cleared.
    errors: Sequence[Finding] = ()


class _Failure(NamedTuple):
    item: Item
    run: RunResult
    error: Finding


def standing_of(digest: str, items: Sequence[Item]) -> Standing:
    """An error stands until its own check passes. A pass on a kept site earns nothing."""
    failures: list[_Failure] = []
    has_passed = False
    for item in items:
        if item.digest != digest or not (result := item.result):
            continue
        runs = [run for run in result.each_run if run.has_verdict]
        failures = [failure for failure in failures if not _clears(item, runs, failure)]
        failures += [_Failure(item, run, error) for run in runs for error in run.errors]
        # Beside other trouble a fault is not proven, and still leaves an earlier pass in doubt.
        if not result.has_verdict and any(error.source == "plugin" for error in result.errors):
            has_passed = False
        has_passed |= result.ok and not item.on_kept_site
    if failures:
        return Standing("failed", [failure.error for failure in failures])
    return Standing("passed" if has_passed else "untested")


def _clears(later: Item, runs: list[RunResult], failure: _Failure) -> bool:
    earlier, name = failure.item, failure.error.step or ""
    added = set(later.conditions) - set(earlier.conditions)
    is_as_hard = set(earlier.conditions) <= set(later.conditions)
    is_same_site = not any(one.startswith(("site ", "plugin ")) for one in added) and any(
        _platform_of(run) == _platform_of(failure.run) for run in runs
    )
    is_same_test = earlier.tests.get(name) == later.tests.get(name)
    # A kept site has data that a fresh one lacks.
    is_fit_site = earlier.on_kept_site or not later.on_kept_site
    has_passed = bool(runs) and all(_has_passed(run, failure) for run in runs)
    return is_as_hard and is_same_site and is_same_test and is_fit_site and has_passed


def _platform_of(run: RunResult) -> tuple[str, ...]:
    site = run.environment
    return (site.php, site.wordpress, site.database) if site else ()


def _has_passed(run: RunResult, failure: _Failure) -> bool:
    error, audit, before = failure.error, run.audit, failure.run.audit
    if any(one.identity == error.identity for one in (*run.errors, *run.warnings, *run.ignored)):
        return False
    if any(step.name == error.step for step in failure.run.steps):
        return any(step.name == error.step and step.status == "passed" for step in run.steps)
    if not audit:
        return False
    is_whole = audit.complete and not (audit.only or audit.disabled)
    is_as_wide = not before or set(audit.not_run) <= set(before.not_run)
    return (error.step or "").removeprefix("Audit: ") in audit.exercised or (
        is_whole and is_as_wide
    )
