"""The lines of a site's journal."""

from typing import Any, NamedTuple

from pydantic import BaseModel


class Frame(NamedTuple):
    file: str
    line: int
    # What is called on that line.
    function: str = ""


class Record(BaseModel):
    kind: str
    request: str = ""
    step: str = ""
    message: str = ""
    # Innermost first.
    stack: list[Frame] = []
    data: dict[str, Any] = {}


def of_kind(records: list[Record], *kinds: str) -> list[Record]:
    return [record for record in records if record.kind in kinds]
