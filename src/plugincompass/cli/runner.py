"""`plugincompass test`: the run, its reports and its exit status."""

from pathlib import Path

from plugincompass.cli.flags import Flags, build_request
from plugincompass.cli.output import EXIT_CODES, complain, show_result
from plugincompass.cli.progress import show_progress
from plugincompass.cli.signals import Interrupted, run_until_signal
from plugincompass.models.problems import HostError, InvalidRequest, Problem
from plugincompass.models.result import RunResult
from plugincompass.models.settings import load_settings
from plugincompass.run.session import run_test
from plugincompass.run.verdict import refusal


def run_and_report(flags: Flags, *, as_json: bool, junit: Path | None, html: Path | None) -> int:
    try:
        if html:
            raise InvalidRequest(
                "not_available", "HTML reports are not available yet.", "Use --json or --junit."
            )
        request, settings = build_request(flags), load_settings()
        with show_progress(plain=as_json) as on_event:
            result = run_until_signal(run_test(request, settings=settings, on_event=on_event))
        status = EXIT_CODES[result.status]
    except Problem as problem:
        result = refusal(problem)
        status = EXIT_CODES[result.status]
    except Interrupted as stop:
        # Reported like any other end, so that no green report of an earlier run survives it.
        message = f"The run was stopped by {stop.signal.name}."
        result = refusal(HostError("interrupted", message, "Run it again for a verdict."))
        status = 128 + stop.signal
    written = junit is None or _write_junit(result, junit)
    show_result(result, as_json=as_json)
    return status if written else status or EXIT_CODES["invalid"]


def _write_junit(result: RunResult, path: Path) -> bool:
    from plugincompass.reports.junit import render_junit

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(render_junit(result))
    except OSError as error:
        complain(f"Cannot write the JUnit report {path}: {error}. Give --junit a writable file.")
        return False
    return True
