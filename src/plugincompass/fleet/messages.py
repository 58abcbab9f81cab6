"""What a caller sends, and what a worker sends back."""

import io
import tarfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter

from plugincompass.models.events import Event
from plugincompass.models.result import RunResult
from plugincompass.plugins.bundle import as_tar
from plugincompass.plugins.confinement import inside

RUNS = "plugincompass-runs"
EVENTS = TypeAdapter(list[Event])


class RunPaths:
    """The names of one run's things in the store."""

    def __init__(self, session_id: str) -> None:
        self.folder = f"{RUNS}/{session_id}"
        self.order = f"{self.folder}/order.json"
        self.plugins = f"{self.folder}/plugins.tar.gz"
        self.progress = f"{self.folder}/progress/"
        self.outcome = f"{self.folder}/outcome.tar.gz"

    def events(self, attempt: int, batch: int) -> str:
        return f"{self.progress}{attempt}-{batch:06}.json"


class Order(BaseModel):
    format: Literal[1] = 1
    # Its paths are those in the archive of plugins.
    request: dict[str, Any]


class Outcome(BaseModel):
    """Travels as `outcome.json`, beside `artifacts/` and the files that were `fixed/`."""

    format: Literal[1] = 1
    result: RunResult
    # The verdict that holds if the caller cannot write the fixes.
    unrepaired: RunResult | None = None
    login_url: str | None = None

    @property
    def results(self) -> list[RunResult]:
        return [self.result, *self.result.runs, *filter(None, [self.unrepaired])]

    def as_archive(self, files: Mapping[str, bytes]) -> bytes:
        return as_tar({"outcome.json": self.model_dump_json().encode(), **files})


def files_in(archive: bytes) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        for member in tar:
            if member.isfile() and (content := tar.extractfile(member)):
                yield member.name, content.read()


def write_into(folder: Path, name: str, content: bytes) -> Path:
    path = inside(name, [folder])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)
    path.write_bytes(content)
    return path
