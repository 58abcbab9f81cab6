"""Keeps the agent's files to its project and to what OpenCode needs. It keeps its network."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from plugincompass.hosts.sandbox.base import Access, Sandbox
from plugincompass.hosts.sandbox.choice import find_sandbox
from plugincompass.models.events import ignore_event
from plugincompass.models.paths import expand_home
from plugincompass.models.problems import HostError
from plugincompass.models.settings import Settings

_NAME_FILES = (
    *("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_MODELS_PATH"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
)


@dataclass(frozen=True)
class Confinement:
    sandbox: Sandbox
    access: Access
    env: dict[str, str]


async def confinement_for(
    program: str,
    env: Mapping[str, str],
    writable: Sequence[Path],
    scratch: Path,
    settings: Settings,
) -> Confinement:
    try:
        sandbox = await find_sandbox(settings, ignore_event)
    except HostError:
        sandbox = Sandbox()
    if sandbox.name == "none":
        return Confinement(sandbox, Access([], [], None), dict(env))
    home = Path(env.get("HOME") or Path.home())

    def opencodes(kind: str, usual: str) -> Path:
        folder = Path(env.get(f"XDG_{kind}_HOME") or home / usual, "opencode")
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    # The user's own OpenCode runs code from its cache and its configuration, with no sandbox.
    cache, temporary = settings.cache_dir / "agent", scratch / "tmp"
    for folder in (cache, temporary):
        folder.mkdir(parents=True, exist_ok=True)
    own = [opencodes("DATA", ".local/share"), opencodes("STATE", ".local/state"), cache, temporary]
    readable = [opencodes("CONFIG", ".config"), home / ".opencode", Path(__file__).parent]
    readable += [*_programs(program, env, home), *(Path(env[n]) for n in _NAME_FILES if env.get(n))]
    readable += [expand_home(path) for path in settings.agent_paths.split(os.pathsep) if path]
    places = {"XDG_CACHE_HOME": cache, "npm_config_cache": cache / "npm", "TMPDIR": temporary}
    confined = {name: value for name, value in env.items() if name != "SSH_AUTH_SOCK"}
    access = Access([path.absolute() for path in readable], [*writable, *own], None)
    return Confinement(sandbox, access, confined | {n: str(path) for n, path in places.items()})


def _programs(opencode: str, env: Mapping[str, str], home: Path) -> Iterator[Path]:
    """The folders on PATH, and the installs that OpenCode's and Node's programs link to."""
    private = (home.resolve(), Path.cwd())
    folders = [Path(name) for name in env.get("PATH", "").split(os.pathsep)]
    for program in filter(None, (opencode, shutil.which("node", path=env.get("PATH")))):
        real = Path(program).resolve()
        packages = [folder for folder in real.parents if folder.name == "node_modules"]
        folders += packages[-1:] or [real]
    for folder in folders:
        if folder.is_absolute() and not any(p.is_relative_to(folder.resolve()) for p in private):
            yield folder
