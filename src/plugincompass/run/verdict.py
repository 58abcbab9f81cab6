"""From findings to a status."""

import secrets
from typing import TYPE_CHECKING

from plugincompass.findings.excerpts import excerpt_of
from plugincompass.findings.ignoring import is_ignored
from plugincompass.models.problems import Problem
from plugincompass.models.request import RunRequest
from plugincompass.models.result import Finding, RunResult, Status
from plugincompass.plugins.bundle import Bundle

if TYPE_CHECKING:
    from plugincompass.checks.site.log import Log


def new_session_id() -> str:
    return f"sess_{secrets.token_hex(6)}"


def status_of(errors: list[Finding]) -> Status:
    """Trouble that is not the plugin's outranks its faults, which it may have caused."""
    sources = {finding.source for finding in errors}
    if "request" in sources:
        return "invalid"
    if sources - {"plugin"}:
        return "error"
    return "failed" if sources else "passed"


def refusal(problem: Problem) -> RunResult:
    """The result of a run that could not start."""
    errors = [problem.finding()]
    return RunResult(status=status_of(errors), session_id=new_session_id(), errors=errors)


def give_verdict(result: RunResult, log: "Log", request: RunRequest, plugin: Bundle) -> None:
    """Sorts the faults into the result's lists, and sets its status."""
    for fault in sorted(
        log.findings, key=lambda fault: (fault.level != "error", not fault.is_plugins)
    ):
        finding = fault.finding()
        finding.excerpt = excerpt_of(finding, plugin)
        # What kept the plugin from being tested at all cannot be accepted.
        is_obstacle = fault.level == "error" and not (fault.is_plugins and log.is_complete)
        if fault.level == "note" and result.audit:
            place = f" ({finding.file}:{finding.line})" if finding.line else ""
            result.audit.notes.append(f"{finding.message}{place}")
        elif is_ignored(finding, request.ignore) and not is_obstacle:
            result.ignored.append(finding)
        elif fault.level == "error" or (
            request.strict and fault.is_plugins and fault.level != "note"
        ):
            result.errors.append(finding)
        else:
            result.warnings.append(finding)
    result.status = status_of(result.errors)
