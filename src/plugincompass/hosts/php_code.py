"""The PHP that runs inside test sites."""

import hashlib
from functools import cache
from pathlib import Path

CODE_DIR = Path(__file__).resolve().parent.parent / "php"
# Starts each private file; site.php holds the same text.
GUARD = "<?php exit; ?>"


@cache
def code_files() -> dict[str, bytes]:
    files = sorted(path for path in CODE_DIR.rglob("*") if path.suffix in (".php", ".sh"))
    return {path.relative_to(CODE_DIR).as_posix(): path.read_bytes() for path in files}


@cache
def code_digest() -> str:
    return hashlib.sha256(repr(code_files()).encode()).hexdigest()[:16]
