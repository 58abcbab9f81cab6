"""Packages unpacked into one folder of the cache, with programs that use only its libraries."""

import asyncio
import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from plugincompass.hosts.packages.apt import Apt, NotOffered
from plugincompass.hosts.packages.suites import Suite, suites
from plugincompass.models.events import Emit, PhaseStarted
from plugincompass.models.problems import HostError
from plugincompass.storage.locks import build_once, remove_tree
from plugincompass.storage.processes import run_process


@dataclass(frozen=True)
class Software:
    name: str
    packages: tuple[str, ...]
    # Within the folder.
    programs: tuple[str, ...]
    # Does what the packages' install scripts would.
    configure: Callable[[Path], None] | None = None


async def install(
    software: Software, cache: Path, emit: Emit, suite: Suite | None = None
) -> Path | None:
    """Its folder, or None if this system cannot have it now."""
    if not (source := suite or next(iter(suites()), None)):
        return None
    programs = (cache / "programs").resolve()
    # The programs hold their folder's path, so a cache that was moved gets new ones.
    digest = hashlib.sha256(repr((programs, software.packages)).encode()).hexdigest()[:8]

    async def build(root: Path) -> None:
        (downloads := root / "downloads").mkdir()
        apt = Apt(source, programs / f"{source.codename}-index")
        await apt.download(software.name, [*software.packages, "patchelf"], downloads, emit)
        emit(PhaseStarted(phase="runtime", message=f"Unpacking {software.name}"))
        await _unpack(downloads, root)
        await asyncio.to_thread(remove_tree, downloads)
        await asyncio.to_thread(_keep_links_inside, root)
        await _relocate([root / program for program in software.programs], root)
        if software.configure:
            software.configure(root)

    with suppress(NotOffered):
        name = f"{source.codename}-{software.packages[0]}-{digest}"
        return await build_once(programs / name, build)
    return None


def library_folders(root: Path) -> list[Path]:
    return [*root.glob("lib/*-linux-gnu*"), *root.glob("usr/lib/*-linux-gnu*")]


async def _unpack(downloads: Path, root: Path) -> None:
    # Two packages never hold the same file, and tar takes a folder that is already there.
    script = 'printf "%s\\0" "$@" | xargs -0 -P 4 -I {} dpkg-deb --extract {} .'
    largest_first = sorted(downloads.iterdir(), key=lambda file: -file.stat().st_size)
    await _run(["sh", "-c", script, "sh", *largest_first], root)


def _keep_links_inside(root: Path) -> None:
    for parent, folders, files in os.walk(root):
        for link in filter(Path.is_symlink, (Path(parent, name) for name in (*folders, *files))):
            if (target := link.readlink()).is_absolute():
                link.unlink()
                link.symlink_to(os.path.relpath(root / target.relative_to("/"), parent))


async def _relocate(programs: list[Path], root: Path) -> None:
    """Unlike a variable, a path in the program does not pass on to the programs that it starts."""
    libraries = library_folders(root)
    loader = next(found for folder in libraries for found in folder.glob("ld-linux*.so*"))

    def seen_from(origin: Path) -> str:
        return ":".join(f"$ORIGIN/{os.path.relpath(folder, origin)}" for folder in libraries)

    tools = root / "usr/bin"
    patchelf: list[str | Path] = [loader, "--library-path", seen_from(tools), tools / "patchelf"]
    for program in programs:
        await _run(
            [*patchelf, "--force-rpath", "--set-rpath", seen_from(program.parent), program], root
        )
        await _run([*patchelf, "--set-interpreter", loader, program], root)


async def _run(argv: list[str | Path], root: Path) -> None:
    done = await run_process(argv, env={"PATH": os.defpath}, cwd=root, seconds=600)
    if done.exit_code != 0:
        raise HostError(
            "download_failed",
            f"A package could not be unpacked in {root}: {done.output[:400]}",
            "Check the free disk space, and that programs may run from the cache's disk.",
        )
