"""A dependency from this machine, read again only when its files have changed."""

import asyncio
import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel

from plugincompass.models.paths import expand_home
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.settings import Settings
from plugincompass.plugins.dependency import Dependency, Manifest, read_manifest
from plugincompass.plugins.downloads import folder_for, key_of, read_record, write_record
from plugincompass.plugins.exclusions import is_never_deployed
from plugincompass.plugins.folder import explaining_os_errors
from plugincompass.plugins.walking import MAX_FILES, too_large
from plugincompass.storage.locks import locked

_FORGOTTEN_AFTER = 30 * 24 * 3600


class _Seen(BaseModel):
    stamp: str
    manifest: Manifest


async def from_disk(slug: str, source: str, settings: Settings) -> Dependency:
    path = expand_home(source).absolute()
    record = folder_for(settings, "local") / f"{key_of(slug, str(path))}.json"
    with naming_dependency(slug):
        # Taken before the files are read, so that an edit meanwhile shows next time.
        stamp = await asyncio.to_thread(_stamp, path)
        async with locked(record.with_suffix(".lock")):
            seen = read_record(record, _Seen)
            if not seen or seen.stamp != stamp:
                manifest = await asyncio.to_thread(read_manifest, path, slug)
                seen = _Seen(stamp=stamp, manifest=manifest)
                write_record(record, seen)
                _forget_old(record.parent)
    return Dependency(seen.manifest, path)


@contextmanager
def naming_dependency(slug: str) -> Iterator[None]:
    try:
        yield
    except InvalidRequest as problem:
        message = f"The required plugin {slug} cannot be used. {problem.message}"
        raise InvalidRequest(problem.code, message, problem.hint) from problem


def _stamp(root: Path) -> str:
    """Links are not followed: one that is deployed points within the folder."""
    with explaining_os_errors(root):
        if not root.exists():
            return ""
        marks = [_mark(str(root.resolve()), root.stat())] if root.is_file() else []
        folders = [str(root)] if root.is_dir() else []
        while folders:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    if is_never_deployed(entry.name):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    else:
                        marks.append(_mark(entry.path, entry.stat(follow_symlinks=False)))
            if len(marks) > MAX_FILES:
                raise too_large(f"{MAX_FILES:,} files")
    return hashlib.sha256(repr(sorted(marks)).encode()).hexdigest()


def _mark(name: str, status: os.stat_result) -> tuple[str, int, int, int]:
    # Copying tools restore mtime, and none can restore ctime.
    return name, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _forget_old(folder: Path) -> None:
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - _FORGOTTEN_AFTER:
                path.unlink()
