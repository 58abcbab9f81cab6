"""Finding the file that makes a folder a plugin, or saying why there is none."""

from contextlib import suppress
from pathlib import Path

from plugincompass.models.problems import InvalidRequest
from plugincompass.plugins.exclusions import Excludes
from plugincompass.plugins.header import HEADER_BYTES, may_be_main_file, read_headers
from plugincompass.plugins.tree import Place, Tree
from plugincompass.plugins.walking import list_folder

ADD_A_HEADER = "Start the main file with: <?php /* Plugin Name: My Plugin */"
_MOST_FOLDERS_SEARCHED = 200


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
    folders = [entry.place for entry in tree.children(()) if entry.kind == "folder"]
    below = [place[0] for place in folders[:_MOST_FOLDERS_SEARCHED] if _main_files_in(tree, place)]
    if ignored := _main_files_in(tree, ()):
        message = f".distignore leaves out the plugin's main file, {ignored[0]!r}."
        hint = "Remove or narrow the line that matches it."
    elif below and path.is_dir():
        choices = " or ".join(repr(str(path / name)) for name in below[:5])
        hint = f"The plugin is one folder down: pass {choices}."
    elif below:
        choices = " or ".join(map(repr, below[:5]))
        hint = f"The plugin is one folder down: unpack the zip and pass its folder {choices}."
    return InvalidRequest("no_plugin_header", message, hint)


def _main_files_in(tree: Tree, folder: Place) -> list[str]:
    # This only improves a hint, so a folder that cannot be read must not replace the error.
    with suppress(InvalidRequest):
        return list(find_main_files(tree, lambda _place, _is_folder: False, folder))
    return []
