"""Writing proven fixes to the user's files."""

import difflib
import os
import stat
from contextlib import suppress
from pathlib import Path

from plugincompass.plugins.bundle import Bundle
from plugincompass.storage.locks import write_atomically


def changed_files(before: Bundle, after: Bundle) -> list[str]:
    return [name for name, content in after.files.items() if content != before.files[name]]


def diff_of(before: Bundle, after: Bundle) -> str:
    lines = []
    for name in changed_files(before, after):
        old, new = (
            [line.decode(errors="replace") for line in bundle.files[name].splitlines(keepends=True)]
            for bundle in (before, after)
        )
        for line in difflib.unified_diff(old, new, f"a/{name}", f"b/{name}"):
            lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(lines)


def write_fixes(before: Bundle, after: Bundle, originals: Path) -> str | None:
    """All of the changed files or none. Gives the reason for none."""
    if before.folder is None:
        return "The plugin is a zip."
    paths = {name: (before.folder / name).resolve() for name in changed_files(before, after)}
    written = []
    try:
        # The re-test proves nothing of a plugin that has changed since, in any file.
        for name, content in before.files.items():
            if (before.folder / name).read_bytes() != content:
                return f"{name} changed while the plugin was being tested."
        for name, path in paths.items():
            # Root may write anything, and must still respect a file that was made read-only.
            if not all(
                p.stat().st_mode & stat.S_IWUSR and os.access(p, os.W_OK)
                for p in (path, path.parent)
            ):
                return f"{name} is read-only."
            (originals / name).parent.mkdir(parents=True, exist_ok=True)
            (originals / name).write_bytes(before.files[name])
        for name, path in paths.items():
            _replace(path, after.files[name])
            written.append(name)
    except OSError as error:
        for name in written:
            _replace(paths[name], before.files[name])
        return f"The plugin's files cannot be changed: {error}"
    return None


def _replace(path: Path, content: bytes) -> None:
    old = path.stat()
    write_atomically(path, content, stat.S_IMODE(old.st_mode))
    with suppress(PermissionError):
        os.chown(path, old.st_uid, old.st_gid)
