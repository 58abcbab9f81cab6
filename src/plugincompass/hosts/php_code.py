"""The PHP that runs inside test sites."""

import hashlib
import shlex
from collections.abc import Sequence
from functools import cache
from pathlib import Path

CODE_DIR = (Path(__file__).parent.parent / "php").resolve()
# Starts each private file; site.php holds the same text.
GUARD = "<?php exit; ?>"


@cache
def code_files() -> dict[str, bytes]:
    files = sorted(path for path in CODE_DIR.rglob("*") if path.suffix in (".php", ".yml"))
    return {path.relative_to(CODE_DIR).as_posix(): path.read_bytes() for path in files}


def wrapper_script(argv: Sequence[str]) -> str:
    return f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n'


def wp_cli_environment(code_dir: str) -> dict[str, str]:
    """In the environment, the guard also binds the `wp` that a `wp` starts."""
    return {
        "WP_CLI_ALLOW_ROOT": "1",
        "WP_CLI_DISABLE_AUTO_CHECK_UPDATE": "1",
        "WP_CLI_CONFIG_PATH": f"{code_dir}/wp-cli/config.yml",
        "WP_CLI_EARLY_REQUIRE": f"{code_dir}/wp-cli/guard-early.php",
    }


@cache
def code_digest() -> str:
    return hashlib.sha256(repr(code_files()).encode()).hexdigest()[:16]
