"""axe-core, from its makers' npm package."""

import asyncio
import tarfile
from pathlib import Path

from plugincompass.hosts.embedded.archive import download_package, require_checksum
from plugincompass.models.events import Downloading, ignore_event
from plugincompass.storage.locks import build_once, remove_tree

PACKAGE = "axe-core@4.14.1"
_SHA512 = "FHfa+lmNjQZfJz1q8wKqIDwC6DExcHt/pkjNQb09a3NPjCKg2rhu5qb2S4r76ASyFNNtuFooJpZe37OgudVGtQ=="
_PROGRESS = Downloading(what="axe-core", done=0, total=700_000)


async def axe_source(cache: Path) -> str:
    """The script that defines `axe` in a page. Only the first call needs the network."""

    async def build(folder: Path) -> None:
        downloads = folder / "downloads"
        downloads.mkdir()
        archive = await download_package(cache, downloads, PACKAGE, _PROGRESS, ignore_event)
        await asyncio.to_thread(_unpack, archive, folder)
        await asyncio.to_thread(remove_tree, downloads)

    folder = await build_once(cache / "runtime" / PACKAGE.replace("@", "-"), build)
    return (folder / "axe.min.js").read_text(encoding="utf-8")


def _unpack(archive: Path, folder: Path) -> None:
    require_checksum(archive, PACKAGE, _SHA512)
    with tarfile.open(archive) as tar:
        for name in ("axe.min.js", "LICENSE"):
            content = tar.extractfile(f"package/{name}")
            assert content
            (folder / name).write_bytes(content.read())
