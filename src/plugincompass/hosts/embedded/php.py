"""What a PHP on this machine is and has."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from plugincompass.hosts.php_code import CODE_DIR
from plugincompass.storage.processes import run_process

# What WordPress, WP-CLI and most plugins take for granted.
_ESSENTIAL = {"pdo_sqlite", "phar", "curl", "mbstring", "dom", "zip", "tokenizer", "zend opcache"}
# What a host has besides.
_USUAL = _ESSENTIAL | {"mysqli", "gd", "intl"}
OLDEST = (7, 4)

_described: dict[tuple[Path, float], "Php"] = {}


@dataclass(frozen=True)
class Php:
    binary: Path
    version: str
    extensions: frozenset[str]
    # Its settings and extensions, which the sandbox must show.
    files: tuple[Path, ...]
    # Gives PHP-FPM the same settings as the command line.
    env: Mapping[str, str]

    @property
    def is_supported(self) -> bool:
        return tuple(map(int, self.version.split("."))) >= OLDEST

    @property
    def is_usable(self) -> bool:
        return self.is_supported and self.extensions >= _ESSENTIAL

    @property
    def lacking(self) -> list[str]:
        return sorted(_USUAL - self.extensions)

    @property
    def fpm(self) -> Path | None:
        program = self.binary.parent.parent / "sbin" / self.binary.name.replace("php", "php-fpm")
        return program if "fpm" in program.name and os.access(program, os.X_OK) else None


async def describe_php(
    program: Path, env: Mapping[str, str] | None = None, files: tuple[Path, ...] = ()
) -> Php | None:
    """None if the program is no working PHP. It needs `env` to run, and `files` besides its own."""
    key, env = (program, program.stat().st_mtime), env or {}
    if key not in _described:
        argv = [program, CODE_DIR / "embedded/describe.php"]
        done = await run_process(argv, env={"PATH": os.defpath, **env}, cwd=CODE_DIR, seconds=60)
        try:
            told = json.loads(done.stdout.rpartition("\n")[2])
        except ValueError:
            return None
        # conda pads the paths that it patches into a program with NULs.
        extension_dir, ini, *scanned = (file.partition("\0")[0] for file in told["files"])
        scanned = list(filter(None, scanned))
        folders = dict.fromkeys(str(Path(file).parent) for file in scanned)
        _described[key] = Php(
            Path(told["binary"]).resolve(),
            told["version"],
            frozenset(told["extensions"]),
            (*files, *map(Path, filter(None, (extension_dir, ini, *scanned)))),
            {"PHPRC": ini or os.devnull, "PHP_INI_SCAN_DIR": os.pathsep.join(folders), **env},
        )
    return _described[key]
