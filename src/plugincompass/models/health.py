"""The state of a host."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, computed_field

from plugincompass.models.problems import Problem

_PARTS = ("browser", "database", "php", "sandbox", "web_server")


class Check(BaseModel):
    name: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    remedy: str | None = None

    @classmethod
    def failing(cls, name: str, problem: Problem) -> "Check":
        return cls(name=name, status="failed", detail=problem.message, remedy=problem.hint)


class Health(BaseModel):
    checks: list[Check]
    lanes_in_use: int = 0
    queue_length: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return all(check.status != "failed" for check in self.checks)

    @property
    def lacks_a_part(self) -> bool:
        return any(check.status == "warning" and check.name in _PARTS for check in self.checks)


class Usage(BaseModel):
    """How busy a host is at one moment. Sizes are bytes; 0 is unknown."""

    lanes: int
    # Those in a lane, and those waiting for one.
    runs: int
    disk_free: int = 0
    memory_available: int = 0

    @property
    def lanes_in_use(self) -> int:
        return min(self.runs, self.lanes)

    @property
    def queue_length(self) -> int:
        return self.runs - self.lanes_in_use


class KeptSite(BaseModel):
    id: str
    # An embedded site has one only while it is served.
    url: str | None = None
    plugin: str
    expires: datetime | None
    running: bool
