"""A run from request to result."""

import asyncio
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plugincompass.checks.clock import Clock
from plugincompass.checks.template import base_recipe
from plugincompass.hosts.base import Platform
from plugincompass.hosts.choice import choose_host
from plugincompass.models.events import Emit, ignore_event
from plugincompass.models.problems import HostError, Problem
from plugincompass.models.request import RunRequest, parse_request
from plugincompass.models.result import RunResult
from plugincompass.models.settings import Settings, load_settings
from plugincompass.plugins.reading import read_plugin
from plugincompass.run.attempt import Attempt, Stage
from plugincompass.run.folder import RunFolder
from plugincompass.run.plan import Plan
from plugincompass.run.verdict import new_session_id, refusal
from plugincompass.storage.warmth import keep_warm


async def run_test(
    request: RunRequest | Mapping[str, Any],
    *,
    settings: Settings | None = None,
    on_event: Emit = ignore_event,
) -> RunResult:
    """Test a plugin. A bad request or a failing host is told in the result, not raised."""
    session_id = new_session_id()
    try:
        settings = settings or load_settings()
        folder = RunFolder(settings.state_dir / "runs", session_id, on_event)
    except Problem as problem:
        return refusal(problem)
    except OSError as error:
        return refusal(_local_trouble(error))
    try:
        result = await _run(parse_request(request), settings, session_id, folder.emit)
    except Problem as problem:
        result = refusal(problem)
    except OSError as error:
        result = refusal(_local_trouble(error))
    # A fault of ours must not read as the plugin's, as Python's exit status 1 would.
    except Exception as error:
        folder.log(traceback.format_exc())
        hint = f"This is a fault in PluginCompass. Report it with {folder.path / 'run.log'}."
        result = refusal(HostError("internal_error", f"{type(error).__name__}: {error}", hint))
    result.session_id = session_id
    folder.finish(result)
    return result


def _local_trouble(error: OSError) -> HostError:
    return HostError(
        "local_trouble",
        f"This machine refused an operation: {error}",
        "Check the free disk space, or set PLUGINCOMPASS_HOME to a folder that you can write.",
    )


async def _run(request: RunRequest, settings: Settings, session_id: str, emit: Emit) -> RunResult:
    plan = Plan(request)
    plugin = await asyncio.to_thread(read_plugin, Path(request.plugin_path), request.plugin_slug)
    host = choose_host(settings)
    async with keep_warm(), host.lane(Platform(), emit) as lane:
        recipe = base_recipe()
        await lane.prepare(recipe)
        timeout = request.timeout if "timeout" in request.model_fields_set else settings.timeout
        clock = Clock(timeout, settings.step_timeout)
        stage = Stage(session_id, plan, settings, host, lane, recipe, clock, emit)
        attempt = Attempt(stage, plugin)
        result = await attempt.run()
        # Where the PHP pool's size is unknown, other runs can hold every worker for a moment.
        if attempt.problem and attempt.problem.code == "loopback_failed":
            result = await Attempt(stage, plugin).run()
        return result
