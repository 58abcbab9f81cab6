"""Whether a run could start now."""

from typing import Literal

from pydantic import BaseModel

from plugincompass.hosts.choice import choose_host
from plugincompass.models.health import Health
from plugincompass.models.problems import Problem
from plugincompass.models.settings import Settings


class HostState(BaseModel):
    kind: Literal["embedded", "ssh", "fleet"]
    ready: bool
    detail: str


async def describe_host(settings: Settings) -> HostState:
    """Fetches and changes nothing."""
    if settings.temporal_address:
        return await _describe_fleet(settings)
    kind: Literal["embedded", "ssh"] = "ssh" if settings.host else "embedded"
    try:
        return HostState(kind=kind, ready=True, detail=await choose_host(settings).describe())
    except Problem as problem:
        return HostState(kind=kind, ready=False, detail=str(problem))


async def _describe_fleet(settings: Settings) -> HostState:
    from plugincompass.run.doctor import examine_or_fail

    health = await examine_or_fail(settings, Health(checks=[]))
    said = (f"{check.name}: {check.detail} {check.remedy or ''}".strip() for check in health.checks)
    return HostState(kind="fleet", ready=health.ok, detail="\n".join(said))
