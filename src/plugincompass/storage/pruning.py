"""Keeping a cache of built folders within a size."""

import os
from collections.abc import Callable, Collection
from contextlib import AbstractAsyncContextManager, suppress
from pathlib import Path

from plugincompass.storage.locks import READY, locked, remove_tree, try_lock


def in_use(folder: Path) -> AbstractAsyncContextManager[None]:
    """While this is held, the folder is not pruned. Take it before building or reading."""
    with suppress(OSError):
        os.utime(folder / READY)
    return locked(folder.with_name(f"{folder.name}.use"), shared=True)


def _size(folder: Path) -> int:
    """A built folder never changes, so it is measured once."""
    with suppress(OSError, ValueError):
        return int((folder / ".size").read_text())
    files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    size = sum(file.lstat().st_size for file in files)
    if (folder / READY).exists():
        (folder / ".size").write_text(str(size))
    return size


def prune(cache: Path, most_bytes: int, needed: Callable[[], Collection[str]] = tuple) -> None:
    """Remove the least recently used folders, but none in use or `needed`."""
    folders = []
    for folder in filter(Path.is_dir, cache.iterdir()):
        with suppress(OSError):
            ready = folder / READY
            folders.append((ready.stat().st_mtime if ready.exists() else 0, _size(folder), folder))
    excess = sum(size for _, size, _ in folders) - most_bytes
    for _, size, folder in sorted(folders):
        if excess <= 0:
            return
        with folder.with_name(f"{folder.name}.use").open("ab") as lock:
            if try_lock(lock) and folder.name not in needed():
                (folder / READY).unlink(missing_ok=True)
                remove_tree(folder)
                excess -= size
