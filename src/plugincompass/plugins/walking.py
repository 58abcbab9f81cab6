"""Listing a tree's files within the limits, and only then reading them."""

from collections.abc import Iterator, Mapping

from plugincompass.models.problems import InvalidRequest
from plugincompass.plugins.exclusions import Excludes, is_never_deployed
from plugincompass.plugins.tree import Entry, Place, Tree

MAX_BYTES = 200 * 1024 * 1024
MAX_FILES = 30_000


def too_large(limit: str) -> InvalidRequest:
    return InvalidRequest(
        "plugin_too_large",
        f"The plugin is over the limit of {limit}.",
        "Name what does not ship in .distignore, or pass the built plugin.",
    )


def list_folder(
    tree: Tree, folder: Place, deployed_at: Place, excludes: Excludes
) -> Iterator[tuple[Place, Entry]]:
    """Where each of a folder's entries is deployed, with a link's target in its stead."""
    for entry in tree.children(folder):
        place = (*deployed_at, entry.place[-1])
        if entry.kind != "link":
            if not excludes(place, entry.kind == "folder"):
                yield place, entry
            continue
        if excludes(place, False):
            continue
        try:
            target = tree.follow(entry.place)
        except InvalidRequest:
            # vendor/ in .distignore is also meant for a vendor that links elsewhere.
            if excludes(place, True):
                continue
            raise
        if target is None or any(map(is_never_deployed, target.place)):
            continue
        if not excludes(place, target.kind == "folder"):
            yield place, target


def list_files(
    tree: Tree, excludes: Excludes, max_bytes: int = MAX_BYTES, max_files: int = MAX_FILES
) -> dict[str, Entry]:
    files: dict[str, Entry] = {}
    size = folders = 0
    # Each item is where a folder is deployed, and the real folders that led to it.
    pending: list[tuple[Place, tuple[Place, ...]]] = [((), ((),))]
    while pending:
        deployed_at, trail = pending.pop()
        for place, entry in list_folder(tree, trail[-1], deployed_at, excludes):
            if entry.kind == "file":
                files["/".join(place)] = entry
                size += entry.size
            # A link back to a folder that led here would never end.
            elif entry.place not in trail:
                pending.append((place, (*trail, entry.place)))
                folders += 1
            if size > max_bytes:
                raise too_large(f"{max_bytes / 2**20:g} MB unpacked")
            if len(files) > max_files:
                raise too_large(f"{max_files:,} files")
            if folders > max_files:
                raise too_large(f"{max_files:,} folders")
    return dict(sorted(files.items()))


def read_files(tree: Tree, files: Mapping[str, Entry]) -> dict[str, bytes]:
    return {name: tree.read(entry.place, entry.size) for name, entry in files.items()}
