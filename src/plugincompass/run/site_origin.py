"""Which plugin a kept site was made from.

It is noted in the run's folder and not on the host, where the plugin's code could rewrite it and
so have other files of this machine sent to the site.
"""

from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from plugincompass.models.paths import expand_home
from plugincompass.models.request import IgnoredFinding, RunRequest
from plugincompass.storage.locks import write_atomically


class SiteOrigin(BaseModel):
    """The keys of the run's request that still apply to later scenarios on its site."""

    format: Literal[1] = 1
    plugin_path: str
    plugin_slug: str
    allow_http: list[str] = []
    from_own_spec: list[str] = []
    ignore: list[IgnoredFinding] = []
    strict: bool = False

    @classmethod
    def of(cls, request: RunRequest, slug: str) -> Self:
        return cls(
            plugin_path=str(expand_home(request.plugin_path).absolute()),
            plugin_slug=slug,
            allow_http=request.allow_http,
            from_own_spec=list(request.from_own_spec),
            ignore=request.ignore,
            strict=request.strict,
        )

    def save(self, run_folder: Path, site_id: str) -> None:
        write_atomically(run_folder / f"site-{site_id}.json", self.model_dump_json().encode())

    @classmethod
    def find(cls, runs: Path, site_id: str) -> Self | None:
        for file in runs.glob(f"*/site-{site_id}.json"):
            # The history may be pruned meanwhile.
            with suppress(FileNotFoundError):
                return cls.model_validate_json(file.read_bytes())
        return None
