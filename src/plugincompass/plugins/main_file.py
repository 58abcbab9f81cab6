"""Finding the file that makes a folder a plugin, or saying why there is none."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

from plugincompass.models.problems import InvalidRequest
from plugincompass.plugins.archive import ZipTree
from plugincompass.plugins.exclusions import Excludes
from plugincompass.plugins.header import HEADER_BYTES, may_be_main_file, read_headers
from plugincompass.plugins.tree import Place, Tree
from plugincompass.plugins.walking import list_folder

ADD_A_HEADER = "Start the main file with: <?php /* Plugin Name: My Plugin */"
_MOST_FOLDERS_SEARCHED = 1000
_OF_OTHERS = ("node_modules", "vendor", "wp-admin", "wp-includes")


def find_main_files(
    tree: Tree, excludes: Excludes, folder: Place = ()
) -> dict[str, dict[str, str]]:
    """The headers of each file directly in `folder` that WordPress would list as a plugin."""

    def is_passed_over(place: Place, is_folder: bool) -> bool:
        return not may_be_main_file(place[-1]) or excludes(place, is_folder)

    headers = {
        place[-1]: read_headers(tree.read(entry.place, HEADER_BYTES))
        for place, entry in list_folder(tree, folder, folder, is_passed_over)
        if entry.kind == "file"
    }
    return {name: found for name, found in headers.items() if "Plugin Name" in found}


def no_main_file(tree: Tree, path: Path) -> InvalidRequest:
    message = f"No PHP file directly in {str(path)!r} has a Plugin Name header in its first 8 KB."
    hint = ADD_A_HEADER
    if ignored := _main_files_in(tree, ()):
        message = f".distignore leaves out the plugin's main file, {ignored[0]!r}."
        hint = "Remove or narrow the line that matches it."
    elif below := _plugins_below(tree)[:5]:
        if isinstance(tree, ZipTree):
            names = ("/".join(filter(None, (tree.top_folder, *place))) for place in below)
            hint = f"The plugin is inside: unpack the zip and pass {' or '.join(map(repr, names))}."
        else:
            choices = " or ".join(repr(str(path.joinpath(*place))) for place in below)
            hint = f"The plugin is further down: pass {choices}."
    return InvalidRequest("no_plugin_header", message, hint)


def _plugins_below(tree: Tree) -> list[Place]:
    """The nearest first. Without any folder, each zip, which may be a plugin."""
    folders: list[Place] = [()]
    plugins, zips = [], []
    for folder in islice(folders, _MOST_FOLDERS_SEARCHED):
        if _main_files_in(tree, folder):
            plugins.append(folder)
            continue
        with suppress(InvalidRequest):
            for entry in tree.children(folder):
                name = entry.place[-1]
                if entry.kind == "file" and name.lower().endswith(".zip"):
                    zips.append(entry.place)
                elif entry.kind == "folder" and name not in _OF_OTHERS and name[0] != ".":
                    folders.append(entry.place)
    return plugins or zips


def _main_files_in(tree: Tree, folder: Place) -> list[str]:
    # This only improves a hint, so a folder that cannot be read must not replace the error.
    with suppress(InvalidRequest):
        return list(find_main_files(tree, lambda _place, _is_folder: False, folder))
    return []
