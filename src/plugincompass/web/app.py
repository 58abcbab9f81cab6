"""The routes as one application, behind the guard."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.exceptions import HTTPException
from starlette.routing import Route

from plugincompass.mcp_server.server import build_server
from plugincompass.models.problems import InvalidRequest, Problem
from plugincompass.models.settings import Settings
from plugincompass.run.caller import Caller
from plugincompass.run.verdict import refusal
from plugincompass.web import builder_routes, operator_routes, runs_api
from plugincompass.web.guard import Guard
from plugincompass.web.rendering import render
from plugincompass.web.services import Services
from plugincompass.web.stopping import AnswerWhenStopping


def build_app(settings: Settings, token: str, host_names: Collection[str] = ()) -> FastAPI:
    services = Services(settings)
    caller = Caller("mcp", services.submissions.shared_folders)
    mcp = StreamableHTTPSessionManager(build_server(lambda: settings, caller))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        monitor = services.monitor
        async with services.login_links, mcp.run():
            watches = asyncio.gather(monitor.watch_health(), monitor.watch_usage())
            try:
                yield
            finally:
                watches.cancel()
                monitor.close()
                await asyncio.gather(watches, services.stop_work(), return_exceptions=True)

    app = FastAPI(
        title="PluginCompass",
        version=version("plugincompass"),
        lifespan=lifespan,
        # The guard checks the token. This only says so in the OpenAPI document.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        # Their pages load scripts from other sites.
        docs_url=None,
        redoc_url=None,
    )
    app.state.services = services
    for module in (builder_routes, operator_routes):
        app.include_router(module.router)
        app.include_router(module.pages)
    app.include_router(runs_api.router)
    app.router.routes.append(Route("/mcp", StreamableHTTPASGIApp(mcp)))
    app.mount("/static", StaticFiles(packages=[("plugincompass.web", "static")]))
    app.add_api_route("/theme.css", _theme, include_in_schema=False)
    app.add_exception_handler(Problem, _explain)
    app.add_exception_handler(404, _no_such_address)
    app.add_middleware(AnswerWhenStopping)
    app.add_middleware(Guard, token=token, host_names=host_names)
    return app


def _theme() -> Response:
    """Shared with the HTML report."""
    return Response(render("theme.css"), media_type="text/css")


async def _no_such_address(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if "text/html" not in request.headers.get("accept", ""):
        return await http_exception_handler(request, error)
    hint = "Check the address, or choose Builder, Runs or Health above."
    return _explain(request, InvalidRequest("not_found", "There is no such page.", hint))


def _explain(request: Request, problem: Exception) -> Response:
    assert isinstance(problem, Problem)
    status = 422 if isinstance(problem, InvalidRequest) else 503
    status = 404 if problem.code in ("not_found", "no_such_site") else status
    if "text/html" in request.headers.get("accept", ""):
        return HTMLResponse(render("problem.html", problem=problem), status)
    result = refusal(problem).model_dump(mode="json", include={"ok", "status", "errors"})
    return JSONResponse({"detail": str(problem), **result}, status)
