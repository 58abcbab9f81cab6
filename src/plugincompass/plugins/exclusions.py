"""Which of a plugin's files are not deployed."""

from collections.abc import Callable, Collection

from plugincompass.models.problems import InvalidRequest
from plugincompass.plugins.tree import Place, Tree

# Takes a place, and whether a folder is there.
Excludes = Callable[[Place, bool], bool]

_MOST_DISTIGNORE_BYTES = 1024 * 1024


def is_never_deployed(name: str) -> bool:
    return name in (".git", ".env", "__MACOSX") or name.startswith(".env.")


def read_exclusions(tree: Tree, *, whole: bool, packages: Collection[str] = ()) -> Excludes:
    """`packages` are those in node_modules that the plugin uses."""
    if whole:
        return lambda place, _: is_never_deployed(place[-1])
    is_ignored = _read_distignore(tree)
    return lambda place, is_folder: (
        is_never_deployed(place[-1]) or _is_unused(place, packages) or is_ignored(place, is_folder)
    )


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
