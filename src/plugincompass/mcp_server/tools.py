"""The two tools: what each says of itself, and what it does."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mcp import types
from pydantic import BaseModel, Field

from plugincompass.mcp_server.feed import feeding, note
from plugincompass.mcp_server.progress import with_progress
from plugincompass.mcp_server.schemas import input_schema, output_schema
from plugincompass.models.events import Emit
from plugincompass.models.problems import InvalidRequest, Problem
from plugincompass.models.request import RunRequest
from plugincompass.models.result import Finding, RunResult, Screenshot
from plugincompass.models.settings import Settings
from plugincompass.reports.agent_text import render_agent_text
from plugincompass.reports.config_text import render_config
from plugincompass.reports.printable import one_line
from plugincompass.run.caller import Caller
from plugincompass.run.entry import run_test
from plugincompass.run.login_links import LoginLinkServer
from plugincompass.run.readiness import HostState, describe_host
from plugincompass.run.verdict import new_session_id, refusal

_MOST_IMAGES = 3
_IMAGE_SIZE = (800, 1200)


@dataclass(frozen=True)
class ToolContext:
    """What the tools share for the life of the server."""

    settings: Settings
    login_links: LoginLinkServer
    caller: Caller = field(default_factory=lambda: Caller("mcp"))
    feed: Path | None = None


class ConfigReport(BaseModel):
    settings: dict[str, Any] = Field({}, description="The values in force, secrets masked.")
    host: HostState | None = Field(None, description="Whether a test can start.")
    errors: list[Finding] = Field([], description="Why the settings could not be shown.")


TEST_TOOL = types.Tool(
    name="test_plugin_external_wp",
    title="Test a WordPress plugin",
    description=(
        "Install a WordPress plugin on a fresh, real WordPress site, activate it, exercise what it "
        "registers, and run your test_scenarios. Call it after each change to a plugin, before you "
        "say that it works. It repairs certain faults in the plugin's files unless auto_fix is "
        "false, and shows the diff. Only plugin_path is required; give an absolute path. The "
        "answer starts with PASSED, FAILED (fix the plugin at the file and line given), INVALID "
        "(fix the request) or ERROR (the host's trouble: no verdict on the plugin)."
    ),
    input_schema=input_schema(RunRequest),
    output_schema=output_schema(RunResult),
)
CONFIG_TOOL = types.Tool(
    name="external_wp_testing_config",
    title="Show the testing configuration",
    description="Show the testing settings, secrets masked, and whether the host is ready.",
    input_schema={"type": "object", "properties": {}, "additionalProperties": False},
    output_schema=output_schema(ConfigReport),
    annotations=types.ToolAnnotations(read_only_hint=True),
)


async def call_test_tool(
    context: ToolContext | Problem,
    arguments: dict[str, Any],
    notify: Callable[[int, str], Awaitable[None]],
) -> types.CallToolResult:
    async def run(on_event: Emit) -> RunResult:
        if isinstance(context, Problem):
            return refusal(context)
        session_id = new_session_id()
        try:
            result = await run_test(
                arguments,
                settings=context.settings,
                on_event=feeding(context.feed, session_id, on_event),
                caller=replace(context.caller, session_id=session_id),
            )
        finally:
            note(context.feed, session_id, None)
        return result.model_copy(update={"login_url": await context.login_links.login_url(result)})

    result = await with_progress(run, notify)
    # A failed plugin is an answer. Only a call that gave no verdict is the tool's error.
    reply = _reply(
        render_agent_text(result), result, is_error=result.status in ("invalid", "error")
    )
    screenshots = result.test_results.visual_tests.screenshots
    if screenshots and RunRequest.model_validate(arguments).return_images:
        reply.content += await asyncio.to_thread(_images, screenshots)
    return reply


def _images(screenshots: list[Screenshot]) -> list[types.ContentBlock]:
    from plugincompass.reports.images import as_jpeg

    blocks: list[types.ContentBlock] = []
    for shot in sorted(screenshots, key=lambda shot: not shot.failure)[:_MOST_IMAGES]:
        if data := as_jpeg(shot.path, _IMAGE_SIZE):
            blocks.append(types.TextContent(type="text", text=f"Screenshot: {one_line(shot.name)}"))
            blocks.append(types.ImageContent(type="image", data=data, mime_type="image/jpeg"))
    return blocks


async def call_config_tool(
    context: ToolContext | Problem, arguments: dict[str, Any]
) -> types.CallToolResult:
    if isinstance(context, Problem):
        return _config_refusal(context)
    if arguments:
        message = f"This tool takes no arguments, and got: {one_line(', '.join(arguments))}."
        return _config_refusal(InvalidRequest("invalid_request", message, "Call it with none."))
    host = await describe_host(context.settings)
    text = render_config(context.settings, host.kind, host.ready, host.detail)
    return _reply(text, ConfigReport(settings=context.settings.masked(), host=host), is_error=False)


def _config_refusal(problem: Problem) -> types.CallToolResult:
    text = f"INVALID: {problem.message}\nHint: {problem.hint}"
    return _reply(text, ConfigReport(errors=[problem.finding()]), is_error=True)


def _reply(text: str, data: BaseModel, *, is_error: bool) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)],
        structured_content=data.model_dump(mode="json"),
        is_error=is_error,
    )
