"""The MCP server, for any transport."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from plugincompass.mcp_server import SERVER_NAME
from plugincompass.mcp_server.listing import CONFIG_TOOL, SITE_TOOL, TEST_TOOL, TOOLS
from plugincompass.mcp_server.tools import (
    ToolContext,
    call_config_tool,
    call_test_tool,
)
from plugincompass.models.problems import Problem
from plugincompass.models.settings import Settings, load_settings
from plugincompass.run.caller import Caller
from plugincompass.run.login_links import LoginLinkServer

State = ToolContext | Problem


def build_server(
    read_settings: Callable[[], Settings] = load_settings,
    caller: Caller | None = None,
    feed: Path | None = None,
) -> Server[State]:
    """The low-level server, because the high-level one cannot give a flat, strict schema."""

    @asynccontextmanager
    async def lifespan(_: Server[State]) -> AsyncIterator[State]:
        try:
            settings = read_settings()
        except Problem as problem:
            # Clients hide a server that fails to start, so each tool reports this instead.
            hint = f"{problem.hint} Then restart this MCP server."
            yield type(problem)(problem.code, problem.message, hint)
            return
        async with LoginLinkServer(settings) as login_links:
            yield ToolContext(settings, login_links, caller or Caller("mcp"), feed)

    return Server(
        SERVER_NAME,
        version=version("plugincompass"),
        lifespan=lifespan,
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
    )


async def _list_tools(
    context: ServerRequestContext[State], params: types.PaginatedRequestParams | None
) -> types.ListToolsResult:
    return types.ListToolsResult(tools=TOOLS)


async def _call_tool(
    context: ServerRequestContext[State], params: types.CallToolRequestParams
) -> types.CallToolResult:
    async def notify(number: int, message: str) -> None:
        await context.session.report_progress(number, message=message)

    if params.name in (TEST_TOOL.name, SITE_TOOL.name):
        return await call_test_tool(
            context.lifespan_context,
            params.arguments or {},
            notify,
            on_kept_site=params.name == SITE_TOOL.name,
        )
    if params.name == CONFIG_TOOL.name:
        return await call_config_tool(context.lifespan_context, params.arguments or {})
    raise MCPError(
        types.INVALID_PARAMS,
        f"No tool is named {params.name!r}. Use one of: {', '.join(tool.name for tool in TOOLS)}.",
    )
