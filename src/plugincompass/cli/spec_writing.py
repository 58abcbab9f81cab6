"""The work of `plugincompass init` and `plugincompass baseline`, which write a spec file."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from plugincompass.cli.flags import Flags, build_request
from plugincompass.cli.output import EXIT_CODES, complain, show_result
from plugincompass.cli.progress import show_progress
from plugincompass.cli.runner import run_to_its_end, start_run
from plugincompass.cli.signals import run_until_signal
from plugincompass.models.paths import expand_home
from plugincompass.models.printable import one_line
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.request import parse_request
from plugincompass.models.result import RunResult
from plugincompass.models.settings import load_settings
from plugincompass.models.spec_text import as_yaml
from plugincompass.plugins.spec_file import DEFAULT_NAMES, default_spec
from plugincompass.reports import digest
from plugincompass.reports.ignore_list import with_entries
from plugincompass.reports.summary import SUGGESTIONS_RECORD
from plugincompass.run.baseline import baseline_entries, can_be_accepted
from plugincompass.run.caller import Caller
from plugincompass.run.entry import run_test
from plugincompass.run.verdict import was_tested
from plugincompass.storage.locks import write_atomically

_HEADING = """\
# Written by `plugincompass init`. It records what this plugin does, right or wrong.
# Check each expectation against what the plugin should do, and add your own.
# `plugincompass schema` prints a JSON Schema with which an editor completes this file.
"""


def write_baseline(flags: Flags, reason: str | None) -> int:
    if flags.spec:
        path = expand_home(flags.spec)
    else:
        folder = _folder_of(flags, "Pass the plugin's folder, or name a spec file with --spec.")
        path = default_spec(folder) or folder / DEFAULT_NAMES[0]
    request = parse_request(build_request(flags))
    result, status = run_to_its_end(partial(start_run, flags), as_json=False)
    if not was_tested(result):
        return _give_up(result, status)
    entries = baseline_entries(request, result, reason or f"In the baseline of {date.today()}.")
    if entries:
        _add_entries(path, entries)
        _say(f"Added to the ignore list in {path}:")
    else:
        _say(f"There is no new finding to accept, so {path} was not changed.")
    for entry in entries:
        _say(entry["code"], entry.get("file", "in every file"), margin="  ")
    for warning in result.warnings:
        if warning.code == "ignore_unused":
            _say(warning.message, "You can remove it.")
    remaining = [error for error in result.errors if not can_be_accepted(error)]
    for error in remaining:
        _say(f"Not accepted: the scenario {error.step!r} fails. Mend it, or the plugin.")
    return EXIT_CODES["failed"] if remaining else 0


def _add_entries(path: Path, entries: list[dict[str, Any]]) -> None:
    # A link stays a link.
    real = Path(os.path.realpath(path))
    with _explaining_failure(path):
        if not real.exists():
            _create(real, with_entries(b"", path, entries))
            return
        mode = stat.S_IMODE(real.stat().st_mode)
        if not mode & stat.S_IWUSR:
            raise PermissionError(errno.EACCES, "it is read-only")
        write_atomically(real, with_entries(real.read_bytes(), path, entries), mode)


def write_first_spec(flags: Flags) -> int:
    folder = _folder_of(flags, "Pass the plugin's folder, where the file is to be written.")
    if existing := default_spec(folder):
        raise InvalidRequest(
            "invalid_usage",
            f"{existing} already exists, and init never overwrites it.",
            "Add your scenarios to that file, or move it away first.",
        )
    request: dict[str, Any] = build_request(flags) | {"suggest_scenarios": True}
    with show_progress(plain=False) as on_event:
        running = run_test(
            request, settings=load_settings(), on_event=on_event, caller=Caller("cli")
        )
        result = run_until_signal(running)
    if not was_tested(result):
        return _give_up(result, EXIT_CODES[result.status])
    required = [_portable(plugin, folder) for plugin in request.get("required_plugins", [])]
    scenarios = result.suggested_scenarios
    site = parse_request(request).site
    theme = {"theme": os.path.relpath(site.theme_path, folder)} if site.theme_path else {}
    given = {"required_plugins": required, "site": site.given | theme}
    spec = {key: value for key, value in given.items() if value} | {"test_scenarios": scenarios}
    path = folder / DEFAULT_NAMES[0]
    with _explaining_failure(path):
        _create(path, (_HEADING + as_yaml(spec)).encode())
    _say(f"Wrote {path} with {digest.counted(len(scenarios), 'scenario')}.")
    for scenario in scenarios:
        _say(scenario["name"], margin="  ")
    nothing = "The audit saw nothing that a scenario could expect, so add your own."
    _say(SUGGESTIONS_RECORD if scenarios else nothing)
    if theme or any("source_url" in plugin for plugin in required):
        _say("It names where another plugin or a theme comes from, so test with")
        _say(f"--spec {path}", margin="  ")
    if result.errors:
        errors = digest.counted(len(result.errors), "error")
        _say(f"The audit also found {errors}. `plugincompass test` shows the details.")
    return 0


def _portable(plugin: dict[str, str], folder: Path) -> dict[str, str]:
    if plugin.get("source") != "local":
        return plugin
    return plugin | {"source_url": os.path.relpath(plugin["source_url"], folder.resolve())}


def _folder_of(flags: Flags, remedy: str) -> Path:
    folder = expand_home(flags.plugin)
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises for some names)
        raise InvalidRequest("invalid_usage", f"{flags.plugin!r} is not a folder.", remedy)
    return folder


def _give_up(result: RunResult, status: int) -> int:
    show_result(result, as_json=False)
    complain("Nothing was written, because the plugin could not be tested. Mend the error above.")
    return status or EXIT_CODES["error"]


def _create(path: Path, content: bytes) -> None:
    """Fails if the file has appeared during the run."""
    with path.open("xb") as file:
        file.write(content)


@contextmanager
def _explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidRequest(
            "invalid_usage",
            f"{path} cannot be written: {error.strerror or error}.",
            "Check that this user may write the file and its folder, and run again.",
        ) from error


def _say(*parts: str, margin: str = "") -> None:
    print(margin + one_line(" ".join(parts), 1000))
