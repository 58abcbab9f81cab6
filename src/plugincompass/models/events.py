"""What a run tells its front end while it works."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from plugincompass.models.result import Finding, StepResult


class PhaseStarted(BaseModel):
    kind: Literal["phase"] = "phase"
    phase: str
    message: str
    # An error that is certain already. The phase goes on, and the message tells the error.
    error: Finding | None = None


class Downloading(BaseModel):
    """Bytes or packages fetched so far; `total` is None while unknown."""

    kind: Literal["download"] = "download"
    what: str
    done: int
    total: int | None


class Queued(BaseModel):
    kind: Literal["queued"] = "queued"
    place: int


class StepStarted(BaseModel):
    kind: Literal["step_started"] = "step_started"
    name: str


class StepFinished(BaseModel):
    kind: Literal["step_finished"] = "step_finished"
    step: StepResult


Event = Annotated[
    PhaseStarted | Downloading | Queued | StepStarted | StepFinished, Field(discriminator="kind")
]
Emit = Callable[[Event], None]


def ignore_event(_: Event) -> None:
    """The listener of a caller who wants no progress."""


def describe(event: Event) -> str:
    """One line of plain text for logs and progress notifications."""
    match event:
        case PhaseStarted():
            return event.message
        case Downloading():
            share = f" ({100 * event.done // event.total}%)" if event.total else ""
            return f"Fetching {event.what}{share}"
        case Queued():
            return f"Waiting for a lane: number {event.place} in the queue"
        case StepStarted():
            return event.name
        case StepFinished():
            return f"{event.step.name}: {event.step.status}"
