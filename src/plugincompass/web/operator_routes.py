"""The operator's view: runs, health, metrics and kept sites."""

import asyncio
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from plugincompass.hosts.base import NEVER, no_such_site
from plugincompass.hosts.choice import choose_host
from plugincompass.models.health import KeptSite
from plugincompass.models.problems import Problem
from plugincompass.web import charts, run_pages
from plugincompass.web.metrics import Figures
from plugincompass.web.rendering import page
from plugincompass.web.services import Services, Shared

_RUNS_CHARTED = 500
_SECONDS_FOR_THE_HOST = 20

router = APIRouter(tags=["operation"])
pages = APIRouter(include_in_schema=False)


@router.get("/healthz")
async def health(services: Shared, request: Request) -> JSONResponse:
    """200 or 503. Without the token it says no more than `ok`."""
    monitor = services.monitor
    with suppress(TimeoutError):
        await asyncio.wait_for(monitor.has_checked.wait(), 10)
    told: dict[str, Any] = monitor.health.model_dump(mode="json")
    told["checked"] = monitor.checked and monitor.checked.isoformat()
    told = told if request.state.is_trusted else {"ok": told["ok"]}
    return JSONResponse(told, 200 if told["ok"] else 503)


@router.get("/metrics", response_class=Response)
async def metrics(services: Shared) -> Response:
    """For Prometheus."""
    totals = await asyncio.to_thread(services.history.totals)
    figures = Figures(totals, services.monitor.health, await services.monitor.usage())
    return Response(figures.render(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/api/sites")
async def list_sites(services: Shared) -> list[KeptSite]:
    """The sites that runs have kept."""
    return await choose_host(services.settings).list_sites()


@router.post("/api/sites/{site_id}/open")
async def open_site(services: Shared, site_id: str) -> dict[str, str]:
    """A one-use link that logs in as the site's administrator."""
    site = next((site for site in await list_sites(services) if site.id == site_id), None)
    if not site:
        raise no_such_site(site_id)
    return {"login_url": await services.login_links.enter(site_id, site.expires or NEVER)}


@router.delete("/api/sites/{site_id}", status_code=204)
async def delete_site(services: Shared, site_id: str) -> None:
    await services.login_links.leave(site_id)
    await choose_host(services.settings).delete_site(site_id)


pages.get("/runs")(run_pages.runs_page)
pages.get("/runs/{session_id}")(run_pages.run_page)


@pages.get("/health")
async def health_page(services: Shared) -> HTMLResponse:
    monitor = services.monitor
    runs, runs_of_sites, usage, sites = await asyncio.gather(
        asyncio.to_thread(services.history.entries, most=_RUNS_CHARTED),
        asyncio.to_thread(services.history.runs_of_sites),
        monitor.usage(),
        _sites_if_reachable(services),
    )
    return page(
        "health.html",
        monitor=monitor,
        settings=services.settings,
        usage=usage,
        sites=sites,
        runs_of_sites=runs_of_sites,
        # The checks may be a whole interval old.
        host_answers=usage is not None
        and bool(sites is not None or services.settings.temporal_address),
        running=[run for run in runs if run.status == "running"],
        charted=len(runs),
        lines=charts.lines([*monitor.samples, *filter(None, [usage])], runs),
        bars=charts.bars(runs),
    )


async def _sites_if_reachable(services: Services) -> list[KeptSite] | None:
    with suppress(Problem, OSError):
        return await asyncio.wait_for(list_sites(services), _SECONDS_FOR_THE_HOST)
    return None
