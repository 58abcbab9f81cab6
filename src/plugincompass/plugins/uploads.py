"""Reads the files that scenarios upload, so that a request carries them wherever it runs."""

import base64
from collections.abc import Sequence
from pathlib import Path

from plugincompass.models.paths import expand_home
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.request import RunRequest
from plugincompass.models.upload import Upload
from plugincompass.models.visual import VisualAction
from plugincompass.plugins.confinement import inside

MOST_UPLOAD_BYTES = 1024 * 1024


class _Reader:
    def __init__(self, plugin_path: str, folders: Sequence[Path] | None) -> None:
        plugin = expand_home(plugin_path)
        self._base = plugin if plugin.is_dir() else plugin.parent
        self._folders = folders
        self._room = MOST_UPLOAD_BYTES

    def read(self, file: str | Upload) -> Upload:
        if isinstance(file, Upload):
            return file
        path = self._base / expand_home(file)
        if self._folders is not None:
            path = inside(str(path), self._folders)
        if not path.is_file():
            raise bad_upload(
                file, "is not a file", "Give its path from the spec's or the plugin's folder."
            )
        self._room -= path.stat().st_size
        if self._room < 0:
            raise bad_upload(
                file, "brings the uploads over the limit of 1 MB", "Use smaller files."
            )
        return Upload(name=path.name, base64=base64.b64encode(path.read_bytes()).decode())

    def read_for(self, actions: Sequence[VisualAction]) -> list[VisualAction]:
        return [a.model_copy(update={"file": self.read(a.file)}) if a.file else a for a in actions]


def upload_paths(request: RunRequest) -> list[str]:
    files = [file for one in request.test_scenarios for file in (one.files or {}).values()]
    actions = [one.actions or [] for one in request.test_scenarios]
    actions += [test.actions for test in request.visual_tests]
    files += [action.file for listed in actions for action in listed if action.file]
    return [file for file in files if isinstance(file, str)]


def with_uploads_read(request: RunRequest, folders: Sequence[Path] | None) -> RunRequest:
    """`folders` are those that the caller is confined to."""
    reader = _Reader(request.plugin_path, folders)
    scenarios = [
        scenario.model_copy(
            update={
                "files": scenario.files and {n: reader.read(f) for n, f in scenario.files.items()},
                "actions": scenario.actions and reader.read_for(scenario.actions),
            }
        )
        if scenario.files or scenario.actions
        else scenario
        for scenario in request.test_scenarios
    ]
    tests = [
        test.model_copy(update={"actions": reader.read_for(test.actions)})
        for test in request.visual_tests
    ]
    if (scenarios, tests) == (request.test_scenarios, request.visual_tests):
        return request
    return request.model_copy(update={"test_scenarios": scenarios, "visual_tests": tests})


def bad_upload(file: str, cause: str, hint: str) -> InvalidRequest:
    return InvalidRequest("invalid_upload", f"The upload {file[:300]!r} {cause}.", hint)
