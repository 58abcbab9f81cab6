"""`plugincompass test`: the run, its reports and its exit status."""

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from plugincompass.cli.flags import Flags, build_request, spec_file_of
from plugincompass.cli.output import EXIT_CODES, complain, show_result
from plugincompass.cli.progress import show_progress
from plugincompass.cli.signals import Interrupted, run_until_signal
from plugincompass.models.events import Emit
from plugincompass.models.problems import HostError, Problem
from plugincompass.models.result import RunResult
from plugincompass.models.settings import load_settings
from plugincompass.run.caller import Caller
from plugincompass.run.entry import run_test
from plugincompass.run.verdict import refusal


def run_and_report(flags: Flags, *, as_json: bool, junit: Path | None, html: Path | None) -> int:
    def start(on_event: Emit) -> Coroutine[Any, Any, RunResult]:
        request, caller = build_request(flags), Caller("cli", spec_file=spec_file_of(flags))
        return run_test(request, settings=load_settings(), on_event=on_event, caller=caller)

    result, status = run_to_its_end(start, as_json=as_json)
    reports: list[tuple[str, Path | None, Callable[[RunResult], bytes]]] = [
        ("--junit", junit, _junit),
        ("--html", html, _html),
        ("--lcov", flags.lcov, lambda result: _lcov(result, Path(flags.plugin))),
    ]
    written = [_write(flag, path, render(result)) for flag, path, render in reports if path]
    show_result(result, as_json=as_json)
    return status if all(written) else status or EXIT_CODES["invalid"]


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
        # Reported like any other end, so that no green report of an earlier run survives it.
        message = f"The run was stopped by {stop.signal.name}."
        stopped = HostError("interrupted", message, "Run it again for a verdict.")
        return refusal(stopped), 128 + stop.signal
    return result, EXIT_CODES[result.status]


def _junit(result: RunResult) -> bytes:
    from plugincompass.reports.junit import render_junit

    return render_junit(result)


def _html(result: RunResult) -> bytes:
    from plugincompass.reports.html import render_html

    return render_html(result).encode()


def _lcov(result: RunResult, plugin: Path) -> bytes:
    from plugincompass.reports.lcov import render_lcov

    folders = {".zip": Path(result.plugin_slug or ""), ".php": plugin.parent}
    return render_lcov(result, folders.get(plugin.suffix.lower(), plugin))


def _write(flag: str, path: Path, report: bytes) -> bool:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(report)
    except OSError as error:
        complain(f"Cannot write the report {path}: {error}. Give {flag} a writable file.")
        return False
    return True
