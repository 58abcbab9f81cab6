"""A folder on disk as a tree."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plugincompass.models.problems import InvalidRequest
from plugincompass.plugins.tree import Entry, Place, link_leaves


@contextmanager
def explaining_os_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidRequest(
            "plugin_unreadable",
            f"{str(path)!r} cannot be read: {error.strerror or error}.",
            "Make it readable for this user, or name it in .distignore if it does not ship.",
        ) from error


class FolderTree:
    """Pipes, sockets and devices are not listed: reading one could block for ever."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def children(self, folder: Place) -> list[Entry]:
        path = self.root.joinpath(*folder)
        entries = []
        with explaining_os_errors(path), os.scandir(path) as listing:
            for item in listing:
                place = (*folder, item.name)
                if item.is_symlink():
                    entries.append(Entry(place, "link"))
                elif item.is_dir():
                    entries.append(Entry(place, "folder"))
                elif item.is_file():
                    entries.append(Entry(place, "file", item.stat().st_size))
        return sorted(entries, key=lambda entry: entry.place)

    def follow(self, link: Place) -> Entry | None:
        path = self.root.joinpath(*link)
        with explaining_os_errors(path):
            # Path.resolve() raises on a loop of links, which here just names nothing.
            target = Path(os.path.realpath(path))
            if not target.is_relative_to(self.root):
                raise link_leaves(link, str(target))
            place = target.relative_to(self.root).parts
            if target.is_dir():
                return Entry(place, "folder")
            return Entry(place, "file", target.stat().st_size) if target.is_file() else None

    def read(self, file: Place, most: int) -> bytes:
        path = self.root.joinpath(*file)
        with explaining_os_errors(path), path.open("rb") as stream:
            return stream.read(most)
