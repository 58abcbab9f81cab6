"""The state of a host."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, computed_field


class Check(BaseModel):
    name: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    remedy: str | None = None


class Health(BaseModel):
    checks: list[Check]
    lanes_in_use: int = 0
    queue_length: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return all(check.status != "failed" for check in self.checks)


class KeptSite(BaseModel):
    id: str
    # An embedded site has one only while it is served.
    url: str | None = None
    plugin: str
    expires: datetime | None
    running: bool
