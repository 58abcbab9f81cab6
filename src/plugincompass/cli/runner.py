"""A run from the command line: its progress, its end and its exit status."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from plugincompass.cli.flags import Flags, build_request, spec_file_of
from plugincompass.cli.output import EXIT_CODES
from plugincompass.cli.progress import show_progress
from plugincompass.cli.reporting import Reports
from plugincompass.cli.signals import Interrupted, run_until_signal
from plugincompass.models.events import Emit
from plugincompass.models.problems import HostError, Problem
from plugincompass.models.result import RunResult
from plugincompass.models.settings import load_settings
from plugincompass.run.caller import Caller
from plugincompass.run.entry import run_test
from plugincompass.run.verdict import refusal


def run_and_report(flags: Flags, reports: Reports) -> int:
    result, status = run_to_its_end(partial(start_run, flags), as_json=reports.as_json)
    return status if reports.deliver(result) else status or EXIT_CODES["invalid"]


def start_run(flags: Flags, on_event: Emit) -> Coroutine[Any, Any, RunResult]:
    request, caller = build_request(flags), Caller("cli", spec_file=spec_file_of(flags))
    return run_test(request, settings=load_settings(), on_event=on_event, caller=caller)


def run_to_its_end(
    start: Callable[[Emit], Coroutine[Any, Any, RunResult]], *, as_json: bool
) -> tuple[RunResult, int]:
    """Shows the progress, and gives the result with its exit status."""
    try:
        with show_progress(plain=as_json) as on_event:
            result = run_until_signal(start(on_event))
    except Problem as problem:
        result = refusal(problem)
    except Interrupted as stop:
        return stopped_by(stop), 128 + stop.signal
    return result, EXIT_CODES[result.status]


def stopped_by(stop: Interrupted) -> RunResult:
    """Reported like any other end, so that no green report of an earlier run survives it."""
    message = f"The run was stopped by {stop.signal.name}."
    return refusal(HostError("interrupted", message, "Run it again for a verdict."))
