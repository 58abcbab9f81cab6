"""What a workspace holds. The agent wrote it, so its links are not trusted."""

import io
import os
import zipfile
from contextlib import suppress
from itertools import islice
from pathlib import Path

from plugincompass.models.problems import InvalidRequest
from plugincompass.plugins.confinement import inside
from plugincompass.plugins.exclusions import is_never_deployed
from plugincompass.plugins.header import HEADER_BYTES, read_headers
from plugincompass.plugins.reading import read_plugin

MOST_FILES = 500
MOST_BYTES_SHOWN = 500_000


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


def read_text(workspace: Path, name: str) -> str:
    path = inside(name, [workspace])
    if not os.path.isfile(path):  # noqa: PTH113 (Path's raises for a name that is too long)
        raise InvalidRequest("not_found", f"There is no file {name!r}.", "Choose one in the list.")
    with path.open("rb") as file:
        return file.read(MOST_BYTES_SHOWN).decode(errors="replace")


def zip_plugin(workspace: Path, folder: str) -> tuple[str, bytes]:
    """The slug, and a zip that WordPress installs, of the files that a test would deploy."""
    path = inside(folder, [workspace])
    plugin = read_plugin(path)
    slug = Path(plugin.main_file).stem if path == workspace.resolve() else plugin.slug
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in plugin.files.items():
            archive.writestr(f"{slug}/{name}", content)
    return slug, buffer.getvalue()
