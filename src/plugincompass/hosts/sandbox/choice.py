"""Finds the best sandbox that holds on this machine, and remembers its proof."""

import os
import shutil
import sys
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from pathlib import Path

from plugincompass.hosts.conda import conda_program
from plugincompass.hosts.sandbox.base import Sandbox
from plugincompass.hosts.sandbox.bubblewrap import Bubblewrap
from plugincompass.hosts.sandbox.landlock import Landlock
from plugincompass.hosts.sandbox.sandbox_exec import SandboxExec
from plugincompass.hosts.sandbox.self_test import flaw_of
from plugincompass.models.events import Emit
from plugincompass.models.problems import HostError
from plugincompass.models.settings import Settings
from plugincompass.storage.locks import write_atomically

_REMEDY = (
    "On Linux, allow unprivileged user namespaces, or use kernel 6.7 or later with Landlock. To "
    "run a plugin that you trust with all of your user's rights, set TEST_SANDBOX=none."
)


async def find_sandbox(settings: Settings, emit: Emit) -> Sandbox:
    if settings.sandbox == "none":
        return Sandbox()
    flaws: list[str] = []
    async with aclosing(_candidates(settings, emit, flaws)) as candidates:
        async for sandbox in candidates:
            proof = settings.cache_dir / "sandbox-proofs" / sandbox.name
            conditions = _conditions(sandbox)
            with suppress(FileNotFoundError):
                if proof.read_bytes() == conditions:
                    return sandbox
            if not (flaw := await flaw_of(sandbox)):
                proof.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(proof, conditions)
                return sandbox
            flaws.append(f"{sandbox.name}: {flaw}")
    cause = " ".join(flaws) or f"This system has no {settings.sandbox}."
    message = f"No sandbox works here, so the plugin was not run. {cause}"
    raise HostError("sandbox_unavailable", message, _REMEDY)


async def _candidates(
    settings: Settings, emit: Emit, flaws: list[str]
) -> AsyncGenerator[Sandbox, None]:
    is_linux = sys.platform == "linux"
    if is_linux and settings.sandbox in ("auto", "bubblewrap"):
        try:
            found = shutil.which("bwrap")
            program = found or await conda_program(settings.cache_dir, "bubblewrap", emit) / "bwrap"
        except HostError as problem:
            flaws.append(problem.message)
        else:
            yield Bubblewrap(Path(program).absolute())
    if is_linux and settings.sandbox in ("auto", "landlock"):
        yield Landlock()
    if sys.platform == "darwin" and settings.sandbox in ("auto", "sandbox-exec"):
        yield SandboxExec()


def _conditions(sandbox: Sandbox) -> bytes:
    """A proof lasts while these do. Containers that share a cache have namespaces of their own."""
    files = [*sorted(Path(__file__).parent.rglob("*.py")), Path(sys.executable)]
    files += [sandbox.program] if isinstance(sandbox, Bubblewrap) else []
    marks: list[object] = [os.uname(), os.geteuid(), [(f, f.stat().st_mtime_ns) for f in files]]
    with suppress(OSError):
        marks.append(Path("/proc/sys/kernel/random/boot_id").read_text())
        marks += [Path("/proc/self/ns", kind).readlink() for kind in ("user", "mnt")]
        marks += [line for line in _own_status() if line.startswith(("CapEff", "Seccomp"))]
    return repr(marks).encode()


def _own_status() -> list[str]:
    return Path("/proc/self/status").read_text(errors="replace").splitlines()
