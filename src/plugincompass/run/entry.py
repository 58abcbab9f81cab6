"""A run from request to result."""

import asyncio
import errno
import gc
import os
import traceback
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from plugincompass.findings.ignoring import is_ignored
from plugincompass.findings.secrets import Secrets
from plugincompass.findings.unbuilt import unbuilt
from plugincompass.hosts.base import Platform
from plugincompass.hosts.basic_auth import authorization_of, written_forms
from plugincompass.hosts.choice import choose_host
from plugincompass.models.events import Emit, ignore_event
from plugincompass.models.problems import HostError, Problem
from plugincompass.models.request import RunRequest, parse_request
from plugincompass.models.result import RunResult
from plugincompass.models.settings import Settings, load_settings
from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.confinement import confine
from plugincompass.plugins.own_spec import find_own_spec, with_spec
from plugincompass.plugins.reading import read_plugin
from plugincompass.plugins.uploads import with_uploads_read
from plugincompass.run.caller import Caller
from plugincompass.run.folder import RunFolder
from plugincompass.run.last_pass import keep_pass, last_pass
from plugincompass.run.matrix import fix_skipped, labelling, platforms_of, steps_planned, sum_up
from plugincompass.run.plan import Plan
from plugincompass.run.platform_run import PlatformRun
from plugincompass.run.recording import Recording
from plugincompass.run.reproductions import Subject
from plugincompass.run.site_origin import SiteOrigin
from plugincompass.run.unused_ignores import unused_ignores
from plugincompass.run.verdict import new_session_id, not_started, refusal
from plugincompass.storage.history import History
from plugincompass.storage.listings import save_listings
from plugincompass.storage.shared_resources import expects_more_runs, hold_shared_resources
from plugincompass.storage.stopping import stoppable, stopped

Work = Callable[[Settings, Caller, RunFolder, Recording], Awaitable[RunResult]]


async def run_test(
    request: RunRequest | Mapping[str, Any],
    *,
    settings: Settings | None = None,
    on_event: Emit = ignore_event,
    caller: Caller | None = None,
) -> RunResult:
    """Test a plugin. A bad request or a failing host is told in the result, not raised."""
    return await recorded_run(
        lambda *shared: _run(request, *shared), settings, on_event, caller or Caller()
    )


async def recorded_run(
    work: Work, settings: Settings | None, on_event: Emit, caller: Caller
) -> RunResult:
    """Gives the work a folder and a place in the history, and makes a result of any end."""
    try:
        settings = settings or load_settings()
        history = History(settings)
        folder = RunFolder(history.runs, caller.session_id or new_session_id(), on_event)
    except Problem as problem:
        return refusal(problem)
    except OSError as error:
        return refusal(_local_trouble(error))
    folder.secrets = secrets_of(settings)
    recording = Recording(history, folder, caller.front_end)
    with folder:
        async with hold_shared_resources():
            try:
                return await _finished(folder, work(settings, caller, folder, recording))
            finally:
                if folder.result:
                    await asyncio.shield(recording.end(folder.result))
                # An audit leaves cycles that hold parsed pages, whose size the collector cannot see.
                if folder.result and folder.result.audit and expects_more_runs():
                    gc.collect()


def secrets_of(settings: Settings) -> Secrets:
    secrets = Secrets()
    for form in written_forms(authorization_of(settings)):
        secrets.add(form)
    for _, value in settings:
        if isinstance(value, SecretStr):
            secrets.add(value.get_secret_value())
    return secrets


async def _finished(folder: RunFolder, work: Awaitable[RunResult]) -> RunResult:
    try:
        async with stoppable(folder.path):
            result = await work
    except asyncio.CancelledError:
        with suppress(OSError):
            folder.finish(refusal(stopped()))
        raise
    except Problem as problem:
        result = refusal(problem)
    except OSError as error:
        # A failed write names no file. Sites lie beside the runs.
        result = refusal(_local_trouble(error, folder.path.parent.parent))
    # A fault of ours must not read as the plugin's, as Python's exit status 1 would.
    except Exception as error:
        folder.log(traceback.format_exc())
        hint = f"This is a fault in PluginCompass. Report it with {folder.path / 'run.log'}."
        result = refusal(HostError("internal_error", f"{type(error).__name__}: {error}", hint))
    try:
        folder.finish(result)
    except OSError as error:
        return refusal(_local_trouble(error, folder.path))
    return result


def _local_trouble(error: OSError, folder: Path | None = None) -> HostError:
    # Copying a tree gives one error that only quotes those of its files.
    if any(os.strerror(number) in str(error) for number in (errno.ENOSPC, errno.EDQUOT)):
        return HostError(
            "disk_full",
            f"There is no room left in {error.filename or folder or 'the folder of PLUGINCOMPASS_HOME'}.",
            "Run `plugincompass cleanup`, free some space, or set PLUGINCOMPASS_HOME to another disk.",
        )
    return HostError(
        "local_trouble",
        f"This machine refused an operation: {error}",
        "Check the free disk space, or set PLUGINCOMPASS_HOME to a folder that you can write.",
    )


async def _run(
    asked: RunRequest | Mapping[str, Any],
    settings: Settings,
    caller: Caller,
    folder: RunFolder,
    recording: Recording,
) -> RunResult:
    def confined(request: RunRequest) -> RunRequest:
        return request if caller.folders is None else confine(request, caller.folders)

    spec_file, shows_images = caller.spec_file, True
    with suppress(KeyError, TypeError):
        path = asked.plugin_path if isinstance(asked, RunRequest) else asked["plugin_path"]
        recording.expect(os.fspath(path))
    try:
        request = confined(parse_request(asked))
        if request.use_spec_file and (
            spec := await asyncio.to_thread(find_own_spec, request.plugin_path)
        ):
            spec_file = str(spec.path)
            request = confined(await asyncio.to_thread(with_spec, request, spec))
        request = with_uploads_read(request, caller.folders).with_mode_implied()
        request = request.with_fixing_implied()
        shows_images = request.return_images
        # An upload is gone when its run ends.
        folder.subject = Subject.of(request, is_upload=caller.front_end == "api")
        result = await _test(request, settings, folder, recording, caller.passes)
    except Problem as problem:
        result = refusal(problem)
    else:
        for run in result.runs or [result]:
            if run.site_id and run.plugin_slug and not run.worker:
                SiteOrigin.of(request, run.plugin_slug).save(folder.path, run.site_id)
    result.spec_file, result._shows_images = spec_file, shows_images
    return result


async def _test(
    request: RunRequest,
    settings: Settings,
    folder: RunFolder,
    recording: Recording,
    passes: Path | None,
) -> RunResult:
    platforms = platforms_of(request)
    # Runs side by side must not write to the same files.
    plan = Plan(request.model_copy(update={"auto_fix": False}) if len(platforms) > 1 else request)
    plan.require_allowed(settings)
    plugin = await asyncio.to_thread(read_plugin, Path(request.plugin_path), request.plugin_slug)
    recording.begin(plugin)
    folder.plan(steps_planned(plan.names_and_types, platforms))
    fault = await asyncio.to_thread(unbuilt, plugin)
    if fault and not is_ignored(fault.finding(), request.ignore):
        return not_started(fault, plugin, folder.session_id)
    if passes and not request.compare_with:
        plan.last_pass = await asyncio.to_thread(last_pass, passes, plugin)
    result = await _on_platforms(request, plan, plugin, settings, folder)
    if passes and result.ok:
        await asyncio.to_thread(keep_pass, passes, _as_it_passed(plugin, request, result))
    result.ignored += [fault.finding()] if fault else []
    result.warnings += unused_ignores(request, result)
    if request.auto_fix and result.runs and result.status == "failed":
        result.warnings.append(fix_skipped())
    # The source of a plugin that was fixed is saved with its fixes.
    if not any(fix.applied for fix in result.fixes):
        save_listings(folder.path, result, plugin.files)
    return result


def _as_it_passed(plugin: Bundle, request: RunRequest, result: RunResult) -> Bundle:
    is_fixed = any(fix.applied for fix in result.fixes)
    return read_plugin(Path(request.plugin_path), plugin.slug) if is_fixed else plugin


async def _on_platforms(
    request: RunRequest, plan: Plan, plugin: Bundle, settings: Settings, folder: RunFolder
) -> RunResult:
    platforms = platforms_of(request)
    if settings.temporal_address:
        from plugincompass.run.on_fleet import run_on_fleet

        return await run_on_fleet(request, plugin, settings, folder)

    async def one_of_several(number: int, platform: Platform) -> RunResult:
        emit = labelling(folder.emit, platform)
        with RunFolder(folder.path, f"{folder.session_id}-{number}", emit) as own:
            own.plugin, own.subject = plugin.slug, folder.subject
            return await _finished(own, PlatformRun(own, plan, settings, plugin).run(platform))

    if len(platforms) == 1:
        return await PlatformRun(folder, plan, settings, plugin).run(platforms[0])
    try:
        async with asyncio.TaskGroup() as group:
            runs = {p: group.create_task(one_of_several(n, p)) for n, p in enumerate(platforms, 1)}
    except asyncio.CancelledError:
        # No result will name the sites that the finished versions have kept.
        for run in runs.values():
            if not run.cancelled() and (site_id := run.result().site_id):
                with suppress(Problem):
                    await choose_host(settings).delete_site(site_id)
        raise
    return sum_up({platform: run.result() for platform, run in runs.items()}, folder.session_id)
