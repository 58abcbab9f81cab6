"""The cache of downloaded zips and the small records beside them."""

import hashlib
import os
import weakref
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

from pydantic import BaseModel, ValidationError

from plugincompass.models.events import Downloading, Emit
from plugincompass.models.settings import Settings
from plugincompass.plugins import fetching
from plugincompass.plugins.fetching import Reply
from plugincompass.storage.locks import try_lock, write_atomically

# Raise it when a record's meaning, or what a bundle's digest covers, changes.
_FORMAT = 1

Record = TypeVar("Record", bound=BaseModel)


def key_of(*parts: str) -> str:
    """A file name that tells nothing of a URL's secrets."""
    return hashlib.sha256(repr((_FORMAT, parts)).encode()).hexdigest()[:24]


def folder_for(settings: Settings, *source: str) -> Path:
    folder = settings.cache_dir / "downloads" / key_of(*source)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def read_record(path: Path, model: type[Record]) -> Record | None:
    try:
        return model.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def write_record(path: Path, record: BaseModel) -> None:
    write_atomically(path, record.model_dump_json().encode())


class Held:
    """A cached file that no run prunes while this object lives."""

    def __init__(self, path: Path, file: IO[bytes]) -> None:
        self.path = path
        weakref.finalize(self, file.close)


def hold(path: Path) -> Held | None:
    try:
        file = path.open("rb")
    except FileNotFoundError:
        return None
    held = Held(path, file)
    # A pruner may have it now, or have removed it since it was opened.
    if not try_lock(file, shared=True) or not os.fstat(file.fileno()).st_nlink:
        return None
    os.utime(path)
    return held


class Draft:
    """A download that nobody else sees until it is whole and checked."""

    def __init__(self, path: Path, reply: Reply) -> None:
        self.path, self.reply = path, reply

    def checksum(self, algorithm: str) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, algorithm).hexdigest()

    def publish(self, path: Path) -> Held:
        file = self.path.open("rb")
        try_lock(file, shared=True)
        self.path.replace(path)
        return Held(path, file)


@asynccontextmanager
async def download(
    url: str, path: Path, what: str, emit: Emit, headers: Mapping[str, str] | None = None
) -> AsyncIterator[Draft]:
    """Call it under a lock for `path`. The draft's name is fixed, so a retry reuses a leftover."""
    draft = path.with_suffix(".draft.zip")
    try:
        with draft.open("wb") as sink:
            # Against pruning, which clears the drafts of killed runs.
            try_lock(sink, shared=True)
            reply = await fetching.fetch(
                url,
                sink,
                most=fetching.MAX_DOWNLOAD_BYTES,
                seconds=fetching.DOWNLOAD_SECONDS,
                headers=headers,
                progress=lambda done, total: emit(Downloading(what=what, done=done, total=total)),
            )
            sink.flush()
            yield Draft(draft, reply)
    finally:
        draft.unlink(missing_ok=True)


def prune_downloads(settings: Settings) -> None:
    """Remove the zips that were used longest ago, until the rest are within the limit."""
    zips = []
    for path in settings.cache_dir.glob("downloads/*/*.zip"):
        with suppress(FileNotFoundError):
            status = path.stat()
            zips.append((status.st_mtime_ns, status.st_size, path))
    excess = sum(size for _, size, _ in zips) - settings.cache_limit * 10**6
    for _, size, path in sorted(zips):
        if excess <= 0:
            return
        with suppress(FileNotFoundError), path.open("rb") as file:
            if size and try_lock(file):
                path.unlink()
                excess -= size
