"""Paths as users type them."""

import os
from pathlib import Path


def expand_home(path: Path | str) -> Path:
    """Unlike Path.expanduser(), this does not raise for ~name when there is no such user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
