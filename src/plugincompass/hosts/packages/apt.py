"""An apt with lists of its own, which needs no root and changes nothing in the system.

It uses the system's mirror and proxy, and checks the distribution's signature and each hash.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from plugincompass.hosts.packages.suites import Suite, own_codename
from plugincompass.hosts.progress import with_progress
from plugincompass.models.events import Downloading, Emit
from plugincompass.models.problems import HostError
from plugincompass.storage.locks import locked
from plugincompass.storage.processes import Completed, run_process
from plugincompass.storage.tasks import all_or_none

# Only a package's install scripts and services need these, so apt is told that they are there.
_NOT_NEEDED = (
    "adduser debconf dpkg init-system-helpers iproute2 lsb-base media-types mime-support procps "
    "psmisc sed systemd systemd-tmpfiles sysvinit-utils tzdata ucf x11-utils xdg-utils"
)
_STATUS = """Package: plugincompass
Status: install ok installed
Architecture: all
Version: 1
Provides: {}
"""
# The system's hooks would run programs that change the system.
_CONFIGURATION = """#clear APT::Update;
#clear APT::Install;
#clear APT::Default-Release;
#clear APT::Architectures;
#clear AptCli;
#clear DPkg;
#clear Binary::apt;
APT::Install-Recommends false;
APT::Sandbox::User root;
Acquire::ForceHash SHA256;
Acquire::GzipIndexes true;
Acquire::Retries 0;
Acquire::http::Timeout 20;
Debug::NoLocking true;
Dir::Cache::pkgcache packages.bin;
Dir::Cache::srcpkgcache "";
Dir::Etc::Preferences /dev/null;
Dir::Etc::PreferencesParts /dev/null;
Dir::Etc::SourceParts /dev/null;
"""
_SECONDS_THAT_LISTS_LAST = 600


class NotOffered(Exception):
    """No mirror can be reached, or none has these packages."""


class Apt:
    def __init__(self, suite: Suite, folder: Path) -> None:
        self._suite, self._folder = suite, folder
        self._updated = folder / "updated"

    async def download(self, what: str, packages: list[str], into: Path, emit: Emit) -> None:
        """These and all that they need, down to the C library."""
        emit(Downloading(what=what, done=0, total=None))
        async with locked(self._folder / "lock"):
            await self._update()
            plan = await self._apt_get(self._folder, "install", "--print-uris", *packages)
        # Each line has an address, the file's name and its size.
        files = [line.split()[1:3] for line in plan.stdout.splitlines() if line.startswith("'")]
        if plan.exit_code != 0 or not files:
            raise NotOffered

        async def fetch(batch: list[list[str]]) -> None:
            names = (name.partition("_")[0] for name, _ in batch)
            if (done := await self._apt_get(into, "download", *names)).exit_code != 0:
                self._updated.unlink(missing_ok=True)
                reasons = (line for line in done.stderr.splitlines() if line.startswith("E:"))
                raise HostError(
                    "download_failed",
                    f"apt could not fetch {what}: {next(reasons, 'It was stopped.')[:400]}",
                    "Check the network and the free disk space, then run again.",
                )

        def received() -> int:
            with suppress(OSError):
                return sum(file.stat().st_size for file in into.iterdir())
            return 0

        total = sum(int(size) for _, size in files)
        # One apt waits for each file in turn, and most are small.
        batches = min(4, 1 + len(files) // 25)
        fetching = all_or_none(*(fetch(files[first::batches]) for first in range(batches)))
        await with_progress(fetching, received, Downloading(what=what, done=0, total=total), emit)

    async def _update(self) -> None:
        with suppress(FileNotFoundError):
            if time.time() - self._updated.stat().st_mtime < _SECONDS_THAT_LISTS_LAST:
                return
        folder = self._folder
        for name in ("lists/partial", "archives/partial"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        provided = ", ".join(f"{name} (= 99:0)" for name in _NOT_NEEDED.split())
        (folder / "status").write_text(_STATUS.format(provided))
        (folder / "apt.conf").write_text(_CONFIGURATION)
        (folder / "sources.list").write_text(await self._sources())
        # Another publisher's source fails for its signature, and the rest still serve.
        await self._apt_get(folder, "update")
        if any(folder.glob(f"lists/*_{self._suite.codename}_main_*Packages*")):
            self._updated.touch()

    async def _sources(self) -> str:
        """The places from which the system takes its own release, asked for this one."""
        argv = ["apt-get", "indextargets", "--no-release-info", "--format=$(RELEASE) $(REPO_URI)"]
        told = await _run(argv, self._folder)
        suite, lines = self._suite, []
        pockets = ("", "security") if suite.has_updates else ("",)
        for target in told.stdout.splitlines():
            release, _, mirror = target.partition(" ")
            base, dash, pocket = release.partition("-")
            if base in (own_codename(), "stable") and pocket in pockets:
                options = f"[target=Packages signed-by={suite.keyring}]"
                lines.append(
                    f"deb {options} {mirror} {suite.codename}{dash}{pocket} {suite.components}\n"
                )
        return "".join(dict.fromkeys(lines))

    async def _apt_get(self, cwd: Path, *arguments: str) -> Completed:
        folder = self._folder
        places = {
            "Dir::Cache": folder,
            "Dir::Etc::SourceList": folder / "sources.list",
            "Dir::State": folder,
            "Dir::State::lists": folder / "lists",
            "Dir::State::status": folder / "status",
        }
        options = [f"-o{name}={place}" for name, place in places.items()]
        return await _run(["apt-get", "-qq", f"-c{folder}/apt.conf", *options, *arguments], cwd)


async def _run(argv: list[str], cwd: Path) -> Completed:
    env = {**os.environ, "PATH": os.defpath, "LC_ALL": "C"}
    return await run_process(argv, env=env, cwd=cwd, seconds=1800)
