"""Whether a run could start now."""

from typing import Literal

from pydantic import BaseModel

from plugincompass.hosts.choice import choose_host
from plugincompass.models.problems import Problem
from plugincompass.models.settings import Settings


class HostState(BaseModel):
    kind: Literal["embedded", "ssh"]
    ready: bool
    detail: str


async def describe_host(settings: Settings) -> HostState:
    """Fetches and changes nothing."""
    kind: Literal["embedded", "ssh"] = "ssh" if settings.host else "embedded"
    try:
        return HostState(kind=kind, ready=True, detail=await choose_host(settings).describe())
    except Problem as problem:
        return HostState(kind=kind, ready=False, detail=str(problem))
