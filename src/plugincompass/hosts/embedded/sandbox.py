"""bubblewrap: a site's processes can write its own folder, and see little else."""

import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from plugincompass.hosts.embedded.conda import conda_program
from plugincompass.models.events import Emit
from plugincompass.models.problems import HostError
from plugincompass.storage.processes import run_process

# The core folder's wp-content links here, for plugins that build paths from ABSPATH.
CONTENT_ALIAS = "/run/plugincompass/wp-content"
# A socket's path must be short.
SCRATCH_ALIAS = "/run/plugincompass/tmp"
SHARED_FOLDERS = ("wp-admin", "wp-includes")

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
# Named one by one: the rest of /etc may hold secrets.
_SYSTEM_SETTINGS = (
    "alternatives ca-certificates group hosts ld.so.cache localtime nsswitch.conf passwd "
    "pki/ca-trust pki/tls/certs resolv.conf services ssl/cert.pem ssl/certs ssl/openssl.cnf"
)

_works: dict[Path, bool] = {}


@dataclass(frozen=True)
class Sandbox:
    program: Path

    def prefix(self, readable: Iterable[Path], writable: Path | None = None) -> list[str]:
        """The arguments to put before a command. The network is shared, for loopback requests."""
        argv = [str(self.program), "--unshare-pid", "--unshare-ipc", "--die-with-parent"]
        argv += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        settings = (f"/etc/{name}" for name in _SYSTEM_SETTINGS.split())
        extra = (str(path) for path in readable if not any(map(path.is_relative_to, _SYSTEM)))
        for path in dict.fromkeys((*_SYSTEM, *settings, *extra)):
            argv += ["--ro-bind-try", path, path]
        if writable:
            argv += ["--bind", str(writable), str(writable)]
            argv += ["--symlink", str(writable / "www/wp-content"), CONTENT_ALIAS]
            argv += ["--symlink", str(writable / "tmp"), SCRATCH_ALIAS]
        return argv


def own_root(site_root: Path, core: Path) -> list[str]:
    """Arguments that put a site's own folder at ABSPATH, with the shared code read-only inside it."""
    argv = ["--bind", str(site_root), str(core)]
    for name in SHARED_FOLDERS:
        argv += ["--ro-bind", str(core / name), str(core / name)]
    return argv


async def find_sandbox(cache: Path, emit: Emit) -> Sandbox | None:
    """None where the system has no namespaces to give, as on macOS or in most containers."""
    if sys.platform != "linux":
        return None
    if on_path := shutil.which("bwrap"):
        program = Path(on_path).absolute()
    else:
        try:
            program = await conda_program(cache, "bubblewrap", emit) / "bwrap"
        except HostError:
            return None
    sandbox = Sandbox(program)
    if not _works.get(program):
        argv = [*sandbox.prefix([]), "/bin/sh", "-c", ":"]
        done = await run_process(argv, env={"PATH": os.defpath}, cwd=Path("/"), seconds=60)
        _works[program] = done.exit_code == 0
    return sandbox if _works[program] else None
