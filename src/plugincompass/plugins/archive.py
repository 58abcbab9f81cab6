"""A zip as a tree. Nothing is unpacked to disk."""

import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plugincompass.models.problems import InvalidRequest
from plugincompass.plugins.folder import explaining_os_errors
from plugincompass.plugins.tree import Entry, Place, link_leaves

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_LONGEST_NAME, _LONGEST_PATH = 255, 1024
_MOST_LINK_HOPS = 40
# File managers put these beside the folder that they were asked to zip.
_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)


@contextmanager
def open_zip(path: Path) -> Iterator["ZipTree"]:
    with explaining_os_errors(path):
        stream = path.open("rb")
    with stream:
        with _explaining_damage(path):
            archive = zipfile.ZipFile(stream)
        yield ZipTree(path, archive)


@contextmanager
def _explaining_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InvalidRequest(
            "damaged_zip",
            f"{str(path)!r} is damaged or is not a zip: {str(error) or 'it ends too soon'}.",
            "Download or build it again, or pass the plugin's folder.",
        ) from error


def _unusable(name: str, cause: str, code: str = "unusable_zip") -> InvalidRequest:
    return InvalidRequest(
        code,
        f"The zip's entry {name[:200]!r} {cause}.",
        "Zip the plugin's folder again with default settings, or pass the folder.",
    )


def _place_of(info: zipfile.ZipInfo) -> Place:
    name = info.filename
    if not info.flag_bits & _UTF8_NAME:
        # macOS writes UTF-8 without saying so; keep the name's bytes as they are.
        name = info.orig_filename.encode("cp437").decode(errors="surrogateescape")
    name = name.replace("\\", "/")
    place = tuple(part for part in name.split("/") if part not in ("", "."))
    if ".." in place or re.match(r"/.|[A-Za-z]:", name):
        raise _unusable(name, "would be unpacked outside the plugin", "path_leaves_plugin")
    sizes = [len(part.encode(errors="surrogateescape")) for part in place]
    if "\0" in name or max(sizes, default=0) > _LONGEST_NAME or len(name) > _LONGEST_PATH:
        raise _unusable(name, "has a name that no file can have")
    return place


def _entry_of(place: Place, info: zipfile.ZipInfo) -> Entry:
    mode = info.external_attr >> 16
    if info.filename.endswith(("/", "\\")) or stat.S_ISDIR(mode):
        return Entry(place, "folder")
    return Entry(place, "link" if stat.S_ISLNK(mode) else "file", info.file_size)


class ZipTree:
    """Rooted at the zip's one top folder, if it has one."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._path, self._archive = path, archive
        self._infos: dict[Place, zipfile.ZipInfo] = {}
        self._folders: dict[Place, dict[str, Entry]] = {(): {}}
        placed = [(_place_of(info), info) for info in archive.infolist()]
        placed = [(place, info) for place, info in placed if place and place[0] not in _LITTER]
        has_top_folder = len({place[0] for place, _ in placed}) == 1 and all(
            len(place) > 1 or _entry_of(place, info).kind == "folder" for place, info in placed
        )
        self.top_folder = placed[0][0][0] if has_top_folder else None
        for place, info in placed:
            if inner := place[1:] if has_top_folder else place:
                self._add(_entry_of(inner, info))
                self._infos[inner] = info

    def _add(self, entry: Entry) -> None:
        for depth in range(1, len(entry.place) + 1):
            place = entry.place[:depth]
            new = entry if place == entry.place else Entry(place, "folder")
            known = self._folders.setdefault(place[:-1], {}).setdefault(place[-1], new)
            if known is not new and not known.kind == new.kind == "folder":
                clash = "is there twice" if known.kind == new.kind else "is of two kinds"
                raise _unusable("/".join(place), f"{clash}, so what gets installed is uncertain")

    def children(self, folder: Place) -> list[Entry]:
        return [entry for _, entry in sorted(self._folders.get(folder, {}).items())]

    def follow(self, link: Place) -> Entry | None:
        here, ahead, hops, target = Entry(link[:-1], "folder"), [link[-1]], 0, ""
        while ahead:
            name = ahead.pop(0)
            if name == "..":
                if not here.place:
                    raise link_leaves(link, target)
                here = Entry(here.place[:-1], "folder")
                continue
            place = (*here.place, name)
            entry = self._folders.get(here.place, {}).get(name, Entry(place, "folder"))
            if entry.kind != "link":
                here = entry
                continue
            if (hops := hops + 1) > _MOST_LINK_HOPS:
                return None
            target = self.read(place, _LONGEST_PATH).decode(errors="surrogateescape")
            if target.startswith("/"):
                raise link_leaves(link, target)
            ahead[:0] = [part for part in target.split("/") if part not in ("", ".")]
        return here if here.kind == "file" or here.place in self._folders else None

    def read(self, file: Place, most: int) -> bytes:
        info = self._infos[file]
        if info.flag_bits & _ENCRYPTED:
            raise _unusable(info.filename, "is encrypted with a password")
        # zipfile bounds its output for these two only, and every WordPress can unpack them.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise _unusable(info.filename, "is compressed with a method other than Deflate")
        with _explaining_damage(self._path), self._archive.open(info) as stream:
            # Asking for a byte even of an empty file makes zipfile check its checksum.
            return stream.read(max(most, 1))[:most]
