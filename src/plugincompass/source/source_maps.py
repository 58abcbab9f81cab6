"""From a place in a built script to the place in its source, by the map that the plugin ships."""

import base64
import json
import posixpath
import re
import string
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_MAP_COMMENT = re.compile(rb"//[#@] ?sourceMappingURL=(\S+)")
_NOT_THE_AUTHORS = re.compile(r"(^|/)(node_modules/|webpack/|external )")


def original_place(
    files: Mapping[str, bytes], script: str, line: int, column: int
) -> tuple[str, int] | None:
    """Lines and columns count from 1. None without a usable map, and for bundled libraries."""
    try:
        folder, source_map = _map_of(files, script)
        if not (found := _look_up(source_map["mappings"], line - 1, column - 1)):
            return None
        source = source_map["sources"][found[0]]
        if _NOT_THE_AUTHORS.search(source) or min(found) < 0:
            return None
        file = _file_named(files, folder, source_map.get("sourceRoot") or "", source)
    # A map is the plugin's own data, and may hold anything.
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return (file, found[1] + 1) if file else None


def _map_of(files: Mapping[str, bytes], script: str) -> tuple[str, Any]:
    """With the folder that its paths start from."""
    folder, named = posixpath.dirname(script), _MAP_COMMENT.findall(files[script])
    address = named[-1].decode() if named else f"{posixpath.basename(script)}.map"
    if address.startswith("data:"):
        return folder, json.loads(base64.b64decode(address.partition(",")[2]))
    file = posixpath.normpath(posixpath.join(folder, unquote(address.partition("?")[0])))
    return posixpath.dirname(file), json.loads(files[file])


def _look_up(mappings: str, line: int, column: int) -> tuple[int, int] | None:
    """The index of the source, and the line in it. All count from 0."""
    source = source_line = 0
    found = None
    for number, segments in enumerate(mappings.split(";", line + 1)[: line + 1]):
        at = 0
        for segment in filter(None, segments.split(",")):
            step, *origin = _numbers(segment)
            at += step
            if number == line and at > column:
                break
            if origin:
                source, source_line = source + origin[0], source_line + origin[1]
            if number == line:
                found = (source, source_line) if origin else None
    return found


def _numbers(segment: str) -> Iterator[int]:
    """Each digit has five bits and a sixth for "more follows". The lowest bit is the sign."""
    value = shift = 0
    for digit in map(_DIGITS.index, segment):
        value |= (digit & 31) << shift
        shift += 5
        if digit < 32:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0


def _file_named(files: Mapping[str, bytes], folder: str, root: str, source: str) -> str | None:
    """A source need not be shipped: its author still has it."""
    path = posixpath.join(root, source).partition("?")[0]
    from_project = re.fullmatch(r"webpack://(?:.*?/(?=\.\.?/)|[^/]*/)(.*)", path)
    path = posixpath.normpath(from_project[1] if from_project else posixpath.join(folder, path))
    parts = path.split("/")
    endings = ("/".join(parts[start:]) for start in range(max(1, len(parts) - 1)))
    is_inside = not (path.startswith(("../", "/")) or ":" in path)
    return next((name for name in endings if name in files), path if is_inside else None)
