"""Running OpenCode."""

import asyncio
import os
import re
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from plugincompass.builder.confinement import Confinement
from plugincompass.builder.gate import agent_environment, with_config
from plugincompass.builder.projects import Project
from plugincompass.models.problems import HostError
from plugincompass.models.settings import Settings
from plugincompass.storage.processes import run_process, tethered

MODEL_PATTERN = r"[\w.@-]+/\S+"
MODEL_HINT = (
    "Run `opencode auth login` as this server's user, or add a provider to OpenCode's "
    "opencode.json. `opencode models` must then list the model."
)
_SECONDS_TO_TRUST_MODELS = 60
_OUR_CONFIG = {
    "instructions": [str(Path(__file__).with_name("instructions.md"))],
    "plugin": [Path(__file__).with_name("reporter.js").as_uri()],
    # Nobody is there to ask, and a refusal would otherwise end the turn without a word.
    "experimental": {"continue_loop_on_deny": True},
}


def find_opencode(settings: Settings) -> str:
    if program := shutil.which(settings.opencode):
        return str(Path(program).absolute())
    raise HostError(
        "opencode_missing",
        f"The Builder needs OpenCode, and there is no program {settings.opencode!r}.",
        "Install it with `npm install --global opencode-ai`, or set PLUGINCOMPASS_OPENCODE to its "
        "path. Then run `opencode auth login` to connect a model.",
    )


class ModelList:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._models: list[str] = []
        self._stale_at = 0.0
        # OpenCode fails when two of its processes set up its database at once.
        self.asking = asyncio.Lock()

    async def get(self) -> list[str]:
        async with self.asking:
            if time.monotonic() > self._stale_at:
                self._models = await _ask_for_models(self._settings)
                self._stale_at = time.monotonic() + _SECONDS_TO_TRUST_MODELS
        return self._models


async def _ask_for_models(settings: Settings) -> list[str]:
    folder = settings.state_dir
    argv = [find_opencode(settings), "models"]
    # It exits holding a lock in its state folder, for which the next message would wait a minute.
    with TemporaryDirectory() as state:
        env = agent_environment({}, folder) | {"XDG_STATE_HOME": state}
        done = await run_process(argv, env=env, cwd=folder, seconds=60)
    if models := re.findall(f"^{MODEL_PATTERN}$", done.stdout, re.MULTILINE):
        return models
    said = without_colours(done.stderr)[-300:]
    raise HostError("model_missing", f"OpenCode lists no model. {said}".strip(), MODEL_HINT)


def without_colours(text: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", text).strip()


@asynccontextmanager
async def running_opencode(
    program: str, project: Project, workspace: Path, confinement: Confinement, scratch: Path
) -> AsyncIterator[asyncio.subprocess.Process]:
    """Reads `prompt` in the scratch folder, and writes `events` and `errors` there."""
    # The prompt goes by stdin, where it can be neither a flag nor seen in the process list.
    prompting = ["/bin/sh", "-c", 'exec "$@" <"$0"', str(scratch / "prompt")]
    argv = [
        os.path.realpath(program),
        "run",
        "--format=json",
        f"--title={project.name}",
        f"--dir={workspace}",
    ]
    argv += [f"--model={project.model}"] if project.model else []
    argv += [f"--session={project.session}"] if project.session else []
    argv = [*prompting, *confinement.sandbox.command(argv, confinement.access)]
    # Before it loads a plugin it asks npm for a package, and offline would retry for a minute.
    env = {
        "npm_config_fetch_retries": "0",
        **with_config(confinement.env, _OUR_CONFIG),
        "PWD": str(workspace),
    }
    with (scratch / "events").open("ab") as out, (scratch / "errors").open("ab") as errors:
        async with tethered(
            argv, env=env, cwd=workspace, stdout=out.fileno(), stderr=errors.fileno()
        ) as process:
            try:
                yield process
            finally:
                if process.returncode is None:
                    kill_descendants(process.pid)


def kill_descendants(pid: int) -> None:
    """OpenCode starts each shell command in a process group of its own."""
    with suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                descendant.kill()
