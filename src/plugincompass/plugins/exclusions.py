"""Which of a plugin's files are not deployed."""

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

from plugincompass.models.problems import InvalidRequest
from plugincompass.plugins.tree import Place, Tree

# Takes a place, and whether a folder is there.
Excludes = Callable[[Place, bool], bool]

_MOST_DISTIGNORE_BYTES = 1024 * 1024
# Of a Python or conda environment, and of a cache.
_MARKS_OF_TOOLS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


def is_never_deployed(name: str) -> bool:
    return name in (".git", ".env", "__MACOSX") or name.startswith(".env.")


def read_exclusions(
    tree: Tree, *, whole: bool, packages: Collection[str] = (), hidden: Collection[str] = ()
) -> Excludes:
    """`packages` are those in node_modules that the plugin uses, and `hidden` such folders."""
    if whole:
        return lambda place, _: is_never_deployed(place[-1])
    is_ignored = _read_distignore(tree)
    return lambda place, is_folder: (
        is_never_deployed(place[-1])
        or _is_unused(place, packages)
        or is_ignored(place, is_folder)
        or (is_folder and _is_a_tools_folder(tree, place, hidden))
    )


def _is_a_tools_folder(tree: Tree, place: Place, hidden: Collection[str]) -> bool:
    """Tools hide their folders at the top of a checkout, or put a mark in them."""
    is_hidden = len(place) == 1 and place[0].startswith(".") and place[0] not in hidden
    return is_hidden or has_mark_of_a_tool(tree, place)


def has_mark_of_a_tool(tree: Tree, place: Place) -> bool:
    with suppress(InvalidRequest):
        return len(place) <= 2 and any(e.place[-1] in _MARKS_OF_TOOLS for e in tree.children(place))
    return False


def hidden_folders_used(tree: Tree, files: Mapping[str, bytes]) -> set[str]:
    top = (entry.place[0] for entry in tree.children(()) if entry.kind != "file")
    names = {name for name in top if name.startswith(".") and not is_never_deployed(name)}
    php = [content for name, content in files.items() if name.endswith(".php")]
    return {
        name
        for name in names
        if any(os.fsencode(f"{start}{name}") in code for code in php for start in "/'\"")
    }


def _is_unused(place: Place, packages: Collection[str]) -> bool:
    if "node_modules" not in place:
        return False
    inside = "/".join(place[place.index("node_modules") + 1 :])
    # The folders on the way to a package stay too.
    return not any(
        f"{inside}/".startswith(f"{package}/") or f"{package}/".startswith(f"{inside}/".lstrip("/"))
        for package in packages
    )


def _read_distignore(tree: Tree) -> Excludes:
    entry = next((entry for entry in tree.children(()) if entry.place == (".distignore",)), None)
    if entry and entry.kind == "link":
        entry = tree.follow(entry.place)
    if not entry or entry.kind != "file":
        return lambda _place, _is_folder: False

    from pathspec import GitIgnoreSpec

    try:
        if entry.size > _MOST_DISTIGNORE_BYTES:
            raise ValueError("it is over the limit of 1 MB")
        lines = tree.read(entry.place, entry.size).decode("utf-8-sig").splitlines()
        # To git, docs/** is what is in docs, so !docs/keep.md works. pathspec would take docs too.
        spec = GitIgnoreSpec.from_lines(
            f"{line}/*" if line.endswith("/**") else line for line in lines
        )
    except ValueError as error:
        raise InvalidRequest(
            "invalid_distignore",
            f".distignore cannot be read: {error}.",
            "Save it as UTF-8 text, with one .gitignore pattern a line.",
        ) from error
    return lambda place, is_folder: spec.match_file("/".join(place) + ("/" if is_folder else ""))
