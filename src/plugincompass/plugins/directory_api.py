"""Questions to wordpress.org's API, whose answers are kept for a few minutes."""

import json
import time
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from plugincompass.plugins.downloads import read_record, write_record
from plugincompass.plugins.fetching import Unreachable, Unusable, fetch_answer, shown
from plugincompass.storage.locks import locked

FRESH_SECONDS = 300


class _Answer(BaseModel):
    at: float
    body: dict[str, Any] = {}
    failure: str | None = None


async def ask(url: str, folder: Path, expected_key: str) -> dict[str, Any]:
    """An object with `expected_key`, or the API's own, with `error`."""
    record, began = folder / "answer.json", time.time()
    async with locked(folder / "answer.lock"):
        answer = read_record(record, _Answer)
        # A failure holds only for the runs that waited for it, which would each wait as long.
        is_good = answer and expected_key in answer.body
        if not answer or not began - (FRESH_SECONDS if is_good else 0) <= answer.at <= time.time():
            try:
                answer = _Answer(body=await _request(url, expected_key), at=time.time())
            except Unreachable as cause:
                answer = _Answer(failure=str(cause), at=time.time())
            write_record(record, answer)
    if answer.failure:
        raise Unreachable(answer.failure)
    return answer.body


async def _request(url: str, expected_key: str) -> dict[str, Any]:
    try:
        status, content = await fetch_answer(url)
    except Unusable as cause:
        raise Unreachable(str(cause)) from cause
    try:
        body = json.loads(content)
    except ValueError:
        body = None
    # Unknown and closed plugins come as 404, with an error in JSON.
    if status in (200, 404) and isinstance(body, dict) and body.keys() & {expected_key, "error"}:
        return body
    raise Unreachable(f"{shown(url)} answered {status}, and not with the directory's JSON")
