"""From findings to a status."""

import secrets

from plugincompass.models.problems import Problem
from plugincompass.models.result import Finding, RunResult, Status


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
