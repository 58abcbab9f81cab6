"""The files that a PHPUnit suite needs, which a released plugin leaves out."""

import os
from dataclasses import dataclass
from pathlib import Path

from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.exclusions import has_mark_of_a_tool, is_never_deployed
from plugincompass.plugins.folder import FolderTree
from plugincompass.plugins.tree import Place
from plugincompass.plugins.walking import list_files, read_files

# In the order in which PHPUnit looks for them.
CONFIGURATIONS = ("phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist")
# A wp-tests-config.php holds the password of the author's own database.
_LEFT_OUT = ("node_modules", "wp-tests-config.php")
OWN_PHPUNIT = "vendor/phpunit/phpunit/phpunit"


@dataclass(frozen=True)
class Library:
    variable: str
    vendor_folder: str
    # A file that tells it from any other folder.
    mark: str


WORDPRESS = Library("WP_TESTS_DIR", "vendor/wp-phpunit/wp-phpunit", "includes/functions.php")
POLYFILLS = Library(
    "WP_TESTS_PHPUNIT_POLYFILLS_PATH",
    "vendor/yoast/phpunit-polyfills",
    "phpunitpolyfills-autoload.php",
)


def with_development_files(plugin: Bundle) -> dict[str, bytes]:
    """With what .distignore names. The plugin's files win, since they may hold a fix on trial."""
    # A plugin that is one file has no claim on the rest of its folder.
    if not plugin.folder or (
        len(plugin.files) == 1 and not (plugin.folder / ".distignore").exists()
    ):
        return dict(plugin.files)
    return {**_read(plugin.folder), **plugin.files}


def from_environment(library: Library) -> dict[str, bytes]:
    """Nothing, unless the library's variable names a copy of it."""
    if not (named := os.environ.get(library.variable)):
        return {}
    folder = Path(named.removesuffix(library.mark))
    return _read(folder) if (folder / library.mark).is_file() else {}


def _read(folder: Path) -> dict[str, bytes]:
    tree = FolderTree(folder)

    def is_left_out(place: Place, is_folder: bool) -> bool:
        is_tools = is_folder and has_mark_of_a_tool(tree, place)
        return is_never_deployed(place[-1]) or place[-1] in _LEFT_OUT or is_tools

    return read_files(tree, list_files(tree, is_left_out))
