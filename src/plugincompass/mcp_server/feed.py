"""A file of progress for whoever started the agent, since agents do not pass progress on."""

from pathlib import Path

from pydantic import BaseModel

from plugincompass.models.events import Emit, Event


class FeedLine(BaseModel):
    session_id: str
    # None once the run has ended, and its result is in the history.
    event: Event | None


def note(feed: Path | None, session_id: str, event: Event | None) -> None:
    if feed:
        with feed.open("a", encoding="utf-8") as file:
            file.write(FeedLine(session_id=session_id, event=event).model_dump_json() + "\n")


def feeding(feed: Path | None, session_id: str, emit: Emit) -> Emit:
    def relay(event: Event) -> None:
        note(feed, session_id, event)
        emit(event)

    return relay
