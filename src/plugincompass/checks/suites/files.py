"""The files that a PHPUnit suite needs, which a released plugin leaves out."""

import os
from dataclasses import dataclass
from pathlib import Path

from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.exclusions import is_never_deployed
from plugincompass.plugins.folder import FolderTree
from plugincompass.plugins.tree import Place
from plugincompass.plugins.walking import list_files, read_files

# In the order in which PHPUnit looks for them.
CONFIGURATIONS = ("phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist")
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
    return read_files(tree, list_files(tree, _is_left_out))


def _is_left_out(place: Place, _is_folder: bool) -> bool:
    # A wp-tests-config.php holds the password of the author's own database.
    return is_never_deployed(place[-1]) or place[-1] in ("node_modules", "wp-tests-config.php")
