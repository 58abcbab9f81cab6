"""`plugincompass test`: the run, its reports and its exit status."""

from collections.abc import Callable
from pathlib import Path

from plugincompass.cli.flags import Flags, build_request
from plugincompass.cli.output import EXIT_CODES, complain, show_result
from plugincompass.cli.progress import show_progress
from plugincompass.cli.signals import Interrupted, run_until_signal
from plugincompass.models.problems import HostError, Problem
from plugincompass.models.result import RunResult
from plugincompass.models.settings import load_settings
from plugincompass.run.caller import Caller
from plugincompass.run.entry import run_test
from plugincompass.run.verdict import refusal


def run_and_report(flags: Flags, *, as_json: bool, junit: Path | None, html: Path | None) -> int:
    try:
        request, settings = build_request(flags), load_settings()
        with show_progress(plain=as_json) as on_event:
            run = run_test(request, settings=settings, on_event=on_event, caller=Caller("cli"))
            result = run_until_signal(run)
        status = EXIT_CODES[result.status]
    except Problem as problem:
        result = refusal(problem)
        status = EXIT_CODES[result.status]
    except Interrupted as stop:
        # Reported like any other end, so that no green report of an earlier run survives it.
        message = f"The run was stopped by {stop.signal.name}."
        result = refusal(HostError("interrupted", message, "Run it again for a verdict."))
        status = 128 + stop.signal
    reports: list[tuple[str, Path | None, Callable[[RunResult], bytes]]] = [
        ("--junit", junit, _junit),
        ("--html", html, _html),
        ("--lcov", flags.lcov, lambda result: _lcov(result, Path(flags.plugin))),
    ]
    written = [_write(flag, path, render(result)) for flag, path, render in reports if path]
    show_result(result, as_json=as_json)
    return status if all(written) else status or EXIT_CODES["invalid"]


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
