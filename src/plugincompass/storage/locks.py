"""File locks, which the kernel frees when their holder dies."""

import asyncio
import errno
import fcntl
import os
import shutil
import stat
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import IO

READY = ".ready"
_NEARLY_NOTHING = 2**20


def try_lock(file: IO[bytes], *, shared: bool = False) -> bool:
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@asynccontextmanager
async def locked(path: Path, *, shared: bool = False) -> AsyncIterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        pause = 0.002
        while not try_lock(file, shared=shared):
            await asyncio.sleep(pause)
            pause = min(pause * 2, 0.1)
        yield


def is_built(folder: Path) -> bool:
    return (folder / READY).exists()


async def build_once(folder: Path, build: Callable[[Path], Awaitable[None]]) -> Path:
    """Fill a cache folder unless that is done, whoever else tries or was killed trying.

    It is built in place, since PHP installs and OPcache hold their own paths, and a marker
    written last publishes it.
    """
    if not is_built(folder):
        async with locked(folder.with_name(f"{folder.name}.lock")):
            if not is_built(folder):
                await asyncio.to_thread(remove_tree, folder)
                folder.mkdir()
                await _build_or_leave_nothing(folder, build)
    return folder


async def _build_or_leave_nothing(folder: Path, build: Callable[[Path], Awaitable[None]]) -> None:
    try:
        await build(folder)
        (folder / READY).touch()
    except Exception as error:
        # Each program that a build runs has its own words for a full disk.
        is_full = shutil.disk_usage(folder.parent).free < _NEARLY_NOTHING
        await asyncio.to_thread(remove_tree, folder)
        if is_full:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder.parent)) from error
        raise


def remove_tree(folder: Path) -> None:
    """Remove a folder, whatever permissions a plugin left in it."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        for parent, children, _ in os.walk(folder):
            for child in (Path(parent, name) for name in children):
                with suppress(OSError):
                    if not child.is_symlink():
                        child.chmod(stat.S_IRWXU)
        shutil.rmtree(folder, ignore_errors=True)


def write_atomically(path: Path, content: bytes, mode: int = 0o600) -> None:
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.touch(0o600)
        draft.write_bytes(content)
        draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
