"""The tested source, with the lines that never ran, kept in the run's folder for its reports."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from plugincompass.models.result import MeasuredBlock, RunResult
from plugincompass.storage.locks import write_atomically

_FILE = "source.json"
# A longer file is shown only around the lines that never ran.
_LINES_OF_A_WHOLE_FILE = 400
_LINES_AROUND = 3
_MOST_LINES_OF_A_FILE = 1500
_MOST_LINES = 5000
_LONGEST_LINE = 200


class Line(NamedTuple):
    number: int
    text: str
    never_ran: bool


class Listing(BaseModel):
    file: str
    # These count the whole file, of which `lines` may be a part.
    length: int
    never_ran: int
    lines: list[Line]


class _Stored(BaseModel):
    format: Literal[1] = 1
    listings: list[Listing] = []


def save_listings(folder: Path, result: RunResult, files: Mapping[str, bytes]) -> None:
    """`files` are those that gave the result. The most telling are kept, while there is room."""
    if not (result.coverage and result.coverage.unreached):
        return
    stored, room = _Stored(), _MOST_LINES
    for file in dict.fromkeys(code.file for code in result.coverage.unreached):
        if room > 0 and file in files:
            blocks = [block for block in result.coverage._blocks if block.file == file]
            stored.listings.append(_listing(file, files[file], blocks))
            room -= len(stored.listings[-1].lines)
    # It must not cost the verdict.
    with suppress(OSError, ValueError):
        write_atomically(folder / _FILE, stored.model_dump_json().encode())


def listings_of(result: RunResult) -> list[Listing]:
    """Empty for a run that was pruned, or stored by a release that kept no source."""
    if result.artifacts_path:
        with suppress(OSError, ValidationError):
            stored = Path(result.artifacts_path, _FILE).read_bytes()
            return _Stored.model_validate_json(stored).listings
    return []


def _listing(file: str, content: bytes, blocks: Sequence[MeasuredBlock]) -> Listing:
    texts = content.removesuffix(b"\n").split(b"\n")
    marked = _never_ran(texts, blocks)
    near = {n + step for n in marked for step in range(-_LINES_AROUND, _LINES_AROUND + 1)}
    lines = [
        Line(number, text[:_LONGEST_LINE].decode(errors="replace").rstrip(), number in marked)
        for number, text in enumerate(texts, 1)
        if len(texts) <= _LINES_OF_A_WHOLE_FILE or number in near
    ]
    shown = lines[:_MOST_LINES_OF_A_FILE]
    return Listing(file=file, length=len(texts), never_ran=len(marked), lines=shown)


def _never_ran(texts: Sequence[bytes], blocks: Sequence[MeasuredBlock]) -> set[int]:
    marked: set[int] = set()
    for block in (block for block in blocks if not block.has_run):
        first, last = block.first_statement_line, min(block.last_line, len(texts))
        # What follows a closing brace, such as the next branch's condition, may have run.
        if last > first and texts[last - 1].lstrip().startswith(b"}"):
            last -= 1
        marked.update(range(first, last + 1))
    return marked - {block.first_statement_line for block in blocks if block.has_run}
