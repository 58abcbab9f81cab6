"""Asks a site what it defines, once for all the checks of the source."""

import asyncio
import contextlib
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from plugincompass.checks.inspections.session import AuditSession
from plugincompass.findings.records import ProbeData
from plugincompass.source.definitions import Definitions, Part
from plugincompass.source.plugin_source import is_own_code

Found = TypeVar("Found")
_MOST_KEPT = 40
_SECONDS_AT_A_TIME = 0.01


class _Fingerprints(ProbeData):
    parts: dict[str, str]
    extensions: list[str]


class _PartReply(ProbeData, Part):
    pass


@dataclass
class _Shared:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    definitions: Definitions | None = None


async def definitions_of(session: AuditSession) -> Definitions:
    shared: _Shared = session.audit.shared.setdefault(_Shared, _Shared())
    async with shared.lock:
        if not shared.definitions:
            site = await session.call("definitions", _Fingerprints)
            parts = {name: await _part(session, name, key) for name, key in site.parts.items()}
            own = await session.call(
                "definitions", _PartReply, part=f"plugins/{session.plugin.slug}"
            )
            php, core = parts.pop("php"), parts.pop("core")
            others = {name.removeprefix("plugins/"): part for name, part in parts.items()}
            shared.definitions = Definitions(php, core, own, others, site.extensions)
        return shared.definitions


async def _part(session: AuditSession, name: str, fingerprint: str) -> Part:
    """Reading WordPress takes a second or more, so the answer is kept by its files' fingerprint."""
    file = None
    if session.cache and re.fullmatch(r"[0-9a-f]{32}", fingerprint):
        file = session.cache / "definitions" / f"{fingerprint}.json"
        with contextlib.suppress(OSError, ValueError):
            os.utime(file)
            return _PartReply.model_validate_json(file.read_bytes())
    part = await session.call("definitions", _PartReply, part=name)
    if file:
        with contextlib.suppress(OSError):
            _keep(part, file)
    return part


def _keep(part: Part, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
        draft.write(part.model_dump_json(exclude_defaults=True).encode())
    Path(draft.name).replace(file)
    for old in sorted(file.parent.iterdir(), key=os.path.getmtime)[:-_MOST_KEPT]:
        old.unlink()


async def in_own_files(
    session: AuditSession, what: str, find: Callable[[str], Iterable[Found]]
) -> list[Found]:
    """What `find` gives for each of the plugin's own PHP files."""
    files = list(filter(is_own_code, session.source.php_files))
    found: list[Found] = []
    rested = time.monotonic()
    for file in files:
        try:
            found += find(file)
        except RecursionError:
            session.leave_untried(f"{what} in {file}", "its code is nested too deeply")
        # Another site's request needs many turns of the event loop, and must not wait for each.
        if time.monotonic() > rested + _SECONDS_AT_A_TIME:
            await asyncio.sleep(_SECONDS_AT_A_TIME / 5)
            rested = time.monotonic()
    session.log.exercised.append(f"{what} in {len(files)} PHP files")
    return found
