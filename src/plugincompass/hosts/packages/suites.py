"""The releases of Debian and Ubuntu that programs can be taken from."""

import os
import platform
import shutil
from dataclasses import dataclass


@dataclass(frozen=True)
class Suite:
    distribution: str
    codename: str
    php: str
    # The security updates of a release that has ended are still listed, and their files are gone.
    has_updates: bool = True

    @property
    def components(self) -> str:
        return "main universe" if self.distribution == "ubuntu" else "main"

    @property
    def keyring(self) -> str:
        return f"/usr/share/keyrings/{self.distribution}-archive-keyring.gpg"


# Oldest first.
_SUITES = (
    Suite("debian", "bullseye", "7.4", has_updates=False),
    Suite("debian", "bookworm", "8.2"),
    Suite("debian", "trixie", "8.4"),
    Suite("ubuntu", "focal", "7.4"),
    Suite("ubuntu", "jammy", "8.1"),
    Suite("ubuntu", "noble", "8.3"),
)


def own_codename() -> str:
    """That of the release which this system is, or is derived from."""
    system = platform.freedesktop_os_release()
    keys = ("UBUNTU_CODENAME", "DEBIAN_CODENAME", "VERSION_CODENAME")
    return next(filter(None, map(system.get, keys)), "")


def suites() -> list[Suite]:
    """The system's own comes first unless it is old, and then the newest. Empty without apt."""
    if not shutil.which("apt-get", path=os.defpath):
        return []
    distribution = "ubuntu" if "UBUNTU_CODENAME" in platform.freedesktop_os_release() else "debian"
    known = [suite for suite in reversed(_SUITES) if suite.distribution == distribution]
    return sorted(known, key=lambda suite: suite.codename != own_codename() or suite.php < "8")
