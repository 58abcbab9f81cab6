"""A run from request to result."""

import asyncio
import traceback
from collections.abc import Awaitable, Mapping
from pathlib import Path
from typing import Any

from plugincompass.hosts.base import Platform
from plugincompass.models.events import Emit, ignore_event
from plugincompass.models.problems import HostError, Problem
from plugincompass.models.request import RunRequest, parse_request
from plugincompass.models.result import RunResult
from plugincompass.models.settings import Settings, load_settings
from plugincompass.plugins.reading import read_plugin
from plugincompass.run.folder import RunFolder
from plugincompass.run.matrix import labelling, platforms_of, sum_up
from plugincompass.run.plan import Plan
from plugincompass.run.trial import Trial
from plugincompass.run.verdict import new_session_id, refusal
from plugincompass.storage.warmth import keep_warm


async def run_test(
    request: RunRequest | Mapping[str, Any],
    *,
    settings: Settings | None = None,
    on_event: Emit = ignore_event,
) -> RunResult:
    """Test a plugin. A bad request or a failing host is told in the result, not raised."""
    try:
        settings = settings or load_settings()
        folder = RunFolder(settings.state_dir / "runs", new_session_id(), on_event)
    except Problem as problem:
        return refusal(problem)
    except OSError as error:
        return refusal(_local_trouble(error))
    async with keep_warm():
        return await _recorded(folder, _run(request, settings, folder))


async def _recorded(folder: RunFolder, work: Awaitable[RunResult]) -> RunResult:
    try:
        result = await work
    except Problem as problem:
        result = refusal(problem)
    except OSError as error:
        result = refusal(_local_trouble(error))
    # A fault of ours must not read as the plugin's, as Python's exit status 1 would.
    except Exception as error:
        folder.log(traceback.format_exc())
        hint = f"This is a fault in PluginCompass. Report it with {folder.path / 'run.log'}."
        result = refusal(HostError("internal_error", f"{type(error).__name__}: {error}", hint))
    folder.finish(result)
    return result


def _local_trouble(error: OSError) -> HostError:
    return HostError(
        "local_trouble",
        f"This machine refused an operation: {error}",
        "Check the free disk space, or set PLUGINCOMPASS_HOME to a folder that you can write.",
    )


async def _run(
    asked: RunRequest | Mapping[str, Any], settings: Settings, folder: RunFolder
) -> RunResult:
    request = parse_request(asked)
    platforms = platforms_of(request)
    # Runs side by side must not write to the same files.
    plan = Plan(request.model_copy(update={"auto_fix": False}) if len(platforms) > 1 else request)
    plan.require_allowed(settings)
    plugin = await asyncio.to_thread(read_plugin, Path(request.plugin_path), request.plugin_slug)

    def trial(into: RunFolder, platform: Platform) -> Awaitable[RunResult]:
        return Trial(into, plan, settings, plugin).run(platform)

    if len(platforms) == 1:
        return await trial(folder, platforms[0])
    runs = {}
    async with asyncio.TaskGroup() as group:
        for number, platform in enumerate(platforms, 1):
            emit = labelling(folder.emit, platform)
            own = RunFolder(folder.path, f"{folder.session_id}-{number}", emit)
            runs[platform] = group.create_task(_recorded(own, trial(own, platform)))
    return sum_up({platform: run.result() for platform, run in runs.items()}, folder.session_id)
