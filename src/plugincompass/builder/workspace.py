"""What a workspace holds. The agent wrote it, so its links are not trusted."""

import io
import os
import re
import stat
import time
import zipfile
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from plugincompass.builder.projects import Item
from plugincompass.models.problems import InvalidRequest, Problem
from plugincompass.plugins.confinement import inside
from plugincompass.plugins.exclusions import is_never_deployed
from plugincompass.plugins.header import HEADER_BYTES, read_headers
from plugincompass.plugins.reading import read_plugin

MOST_FILES = 500
MOST_BYTES_SHOWN = 500_000
# By content, since a name may lie. An SVG can hold scripts, so it is shown as text.
_IMAGE_TYPES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}


class Plugin(NamedTuple):
    folder: str
    digest: str
    # "passed" or "failed" for the files as they are, else "untested".
    verdict: str


class File(NamedTuple):
    path: Path
    size: int
    image_type: str | None
    # None for a file that is not text.
    text: str | None


def list_files(workspace: Path) -> list[str]:
    found: list[str] = []
    for parent, folders, names in os.walk(workspace):
        folders[:] = sorted(name for name in folders if not is_never_deployed(name))
        paths = (Path(parent, name) for name in sorted(names))
        files = (str(p.relative_to(workspace)) for p in paths if p.is_file() and not p.is_symlink())
        found += islice(filter(str.isprintable, files), MOST_FILES - len(found))
        if len(found) == MOST_FILES:
            break
    return found


def list_plugins(workspace: Path, files: list[str]) -> list[str]:
    """The outermost folders that hold a main file."""
    folders: list[Path] = []
    for file in map(Path, files):
        if file.suffix == ".php" and not any(map(file.is_relative_to, folders)):
            with suppress(OSError), (workspace / file).open("rb") as stream:
                if "Plugin Name" in read_headers(stream.read(HEADER_BYTES)):
                    folders.append(file.parent)
    return list(map(str, folders))


def judge_plugin(workspace: Path, folder: str, items: list[Item]) -> Plugin:
    """By the last test of exactly these files that had a verdict."""
    try:
        digest = read_plugin(inside(folder, [workspace])).digest
    except Problem:
        return Plugin(folder, "", "untested")
    statuses = (item.result.status for item in items[::-1] if item.result and item.digest == digest)
    verdict = next((status for status in statuses if status in ("passed", "failed")), "untested")
    return Plugin(folder, digest, verdict)


def read_file(workspace: Path, name: str) -> File:
    path = inside(name, [workspace])
    if not os.path.isfile(path):  # noqa: PTH113 (Path's raises for a name that is too long)
        raise InvalidRequest("not_found", f"There is no file {name!r}.", "Choose one in the list.")
    with path.open("rb") as file:
        head = file.read(MOST_BYTES_SHOWN)
    kinds = (kind for kind, start in _IMAGE_TYPES.items() if re.match(start, head, re.DOTALL))
    text = None if b"\0" in head else head.decode(errors="replace")
    return File(path, path.stat().st_size, next(kinds, None), text)


def zip_plugin(workspace: Path, folder: str) -> tuple[str, bytes]:
    """The slug, and a zip that WordPress installs, of the files that a test would deploy."""
    path = inside(folder, [workspace])
    plugin = read_plugin(path)
    slug = Path(plugin.main_file).stem if path == workspace.resolve() else plugin.slug
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        files = {PurePosixPath(slug, name): content for name, content in plugin.files.items()}
        for parent in sorted({parent for name in files for parent in name.parents[:-1]}):
            archive.writestr(_entry(f"{parent}/", stat.S_IFDIR | 0o755), b"")
        for name, content in files.items():
            archive.writestr(_entry(str(name), stat.S_IFREG | 0o644), content, archive.compression)
    return slug, buffer.getvalue()


def _entry(name: str, mode: int) -> zipfile.ZipInfo:
    """With a mode that lets a web server read it after `unzip`."""
    entry = zipfile.ZipInfo(name, time.localtime()[:6])
    entry.external_attr = mode << 16
    return entry
