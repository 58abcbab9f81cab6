"""Programs from conda-forge, installed into the cache without root."""

import asyncio
import re
from pathlib import Path

from plugincompass.hosts.progress import with_progress
from plugincompass.models.events import Downloading, Emit
from plugincompass.models.problems import HostError
from plugincompass.plugins.versions import newest_first
from plugincompass.storage.locks import build_once, remove_tree


def conda_prefix(cache: Path, spec: str) -> Path:
    name = spec.replace(">=", " at least ").replace("<", " below ")
    return cache / "programs" / re.sub(r"[^\w.]+", "-", name).strip("-.")


async def conda_program(cache: Path, spec: str, emit: Emit) -> Path:
    """The `bin` folder of an install of `spec`."""

    async def install(prefix: Path) -> None:
        import rattler
        import rattler.exceptions

        downloads = prefix.with_name(f"{prefix.name}.downloads")
        emit(Downloading(what=spec, done=0, total=None))
        gateway = rattler.Gateway(cache_dir=downloads / "index")
        try:
            records = await rattler.solve(
                ["conda-forge"],
                [spec],
                gateway=gateway,
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            await with_progress(
                rattler.install(records, prefix, cache_dir=downloads, show_progress=False),
                lambda: sum(1 for _ in prefix.glob("conda-meta/*.json")),
                Downloading(what=spec, done=0, total=len(records)),
                emit,
            )
        except rattler.exceptions.SolverError as error:
            name, platforms = spec.split()[0], [rattler.Subdir.current()]
            found = await gateway.query(["conda-forge"], platforms, [name], recursive=False)
            versions = {".".join(str(one.version).split(".")[:2]) for each in found for one in each}
            raise HostError(
                "version_unavailable",
                f"conda-forge has no {spec} for this machine. It has "
                f"{', '.join(newest_first(versions)[:12]) or 'no version of it'}.",
                "Ask for one of those, or install yours and give its path, as in --php /opt/php/bin/php.",
            ) from error
        # rattler's other errors have no common base class.
        except Exception as error:
            raise HostError(
                "download_failed",
                f"{spec} could not be installed from conda-forge: {str(error)[:400]}",
                "Check the network and the version, or install it yourself and put it on PATH.",
            ) from error
        finally:
            await asyncio.to_thread(remove_tree, downloads)

    return await build_once(conda_prefix(cache, spec), install) / "bin"
