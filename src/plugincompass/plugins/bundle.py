"""A plugin, read once into memory, so that a run tests exactly one state of its files."""

import hashlib
import io
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

# OPcache ignores files younger than two seconds, so deployed files are dated long ago.
DEPLOYED_AT = 1_000_000_000

DOES_NOT_SHIP = (
    "The file is in the plugin's folder, but does not ship. Check that .distignore keeps it."
)


@dataclass(frozen=True)
class Bundle:
    slug: str
    main_file: str
    headers: Mapping[str, str]
    files: Mapping[str, bytes]
    # The folder that `files` are relative to; None for a zip.
    folder: Path | None = None
    # OPcache tells a file from the one that it replaces by its date.
    deployed_at: int = DEPLOYED_AT

    @property
    def basename(self) -> str:
        """What WordPress calls the plugin."""
        return f"{self.slug}/{self.main_file}"

    @property
    def version(self) -> str:
        return self.headers.get("Version", "")

    def leaves_out(self, name: str) -> bool:
        """Whether the file is in its folder, and is not among those that ship."""
        is_inside = ".." not in name and not name.startswith("/") and name not in self.files
        return bool(self.folder and is_inside and (self.folder / name).is_file())

    def line_of_header(self, header: str) -> int:
        content = self.files[self.main_file]
        return content.count(b"\n", 0, max(0, content.lower().find(header.lower().encode()))) + 1

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(self.slug.encode())
        for name, content in sorted(self.files.items()):
            digest.update(f"\0{name}\0{len(content)}\0".encode(errors="surrogateescape"))
            digest.update(content)
        return digest.hexdigest()

    def as_tar(self) -> bytes:
        """The files under the slug."""
        files = {f"{self.slug}/{name}": content for name, content in self.files.items()}
        return as_tar(files, self.deployed_at)


def as_tar(files: Mapping[str, bytes], date: int = DEPLOYED_AT) -> bytes:
    """One gzipped archive."""
    buffer = io.BytesIO()
    with tarfile.open(
        fileobj=buffer, mode="w:gz", compresslevel=1, format=tarfile.GNU_FORMAT
    ) as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime, entry.mode = len(content), date, 0o666
            tar.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()
