"""What a folder and a zip have in common, so that one walk serves both."""

from dataclasses import dataclass
from typing import Literal, Protocol

from plugincompass.models.problems import InvalidRequest

# A place in a tree, as names from its root.
Place = tuple[str, ...]


@dataclass(frozen=True)
class Entry:
    place: Place
    kind: Literal["file", "folder", "link"]
    size: int = 0


class Tree(Protocol):
    def children(self, folder: Place) -> list[Entry]:
        """A folder's files, folders and links, by name."""

    def follow(self, link: Place) -> Entry | None:
        """What a link names: None if nothing, and refused if it is outside the tree."""

    def read(self, file: Place, most: int) -> bytes:
        """A file's content, up to `most` bytes."""


def link_leaves(link: Place, target: str) -> InvalidRequest:
    return InvalidRequest(
        "path_leaves_plugin",
        f"The link {'/'.join(link)!r} points outside the plugin, to {target!r}.",
        "Replace it with a copy of its target, or name it in .distignore.",
    )
