"""The spec file that a plugin carries, in its folder or its zip, and its part in a request."""

import base64
import os
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plugincompass.models.paths import expand_home
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.request import MAX_SPEC_BYTES, RunRequest, parse_request
from plugincompass.plugins.archive import ZipTree, open_zip
from plugincompass.plugins.exclusions import is_never_deployed
from plugincompass.plugins.folder import explaining_os_errors
from plugincompass.plugins.header import may_be_main_file
from plugincompass.plugins.own_spec_limits import (
    LIMITED_KEYS,
    is_within,
    not_allowed,
    require_own_rights,
)
from plugincompass.plugins.spec_file import (
    DEFAULT_NAMES,
    default_spec,
    parse_spec,
    read_spec,
    upload_actions,
)
from plugincompass.plugins.uploads import MOST_UPLOAD_BYTES, bad_upload

_TESTS = ("test_scenarios", "visual_tests")


@dataclass(frozen=True)
class OwnSpec:
    # In a zip: the zip's path, followed by the file's name.
    path: Path
    is_in_zip: bool

    def read(
        self, overruled: Collection[str] = (), replaced: Collection[str] = ()
    ) -> dict[str, Any]:
        """Its keys, without those that the caller has its own values for.

        `replaced` are the slugs of the required plugins that the caller names itself.
        """
        # A complaint about its syntax would quote the file behind a link.
        if not (self.is_in_zip or is_within(self.path.parent, self.path)):
            raise not_allowed(
                self.path, "be a link to a file that is private or outside the plugin"
            )
        written = self._read_from_zip() if self.is_in_zip else read_spec(self.path)
        keys = {key: written[key] for key in written if key not in (*overruled, "from_own_spec")}
        with _naming(self):
            limited = {key: keys[key] for key in keys.keys() & LIMITED_KEYS}
            own = parse_request({"plugin_path": self.path.parent, **limited})
        require_own_rights(self.path, own, replaced)
        lesser = [key for key in ("allow_http", "auto_fix") if keys.get(key)]
        return keys | ({"from_own_spec": lesser} if lesser else {})

    def _read_from_zip(self) -> dict[str, Any]:
        archive = self.path.parent
        with open_zip(archive) as tree:
            content = _file_in(tree, (self.path.name,), MAX_SPEC_BYTES + 1)
            if content is None:
                raise InvalidRequest(
                    "spec_unreadable",
                    f"The spec {self.path} cannot be read: it is not a regular file.",
                    "Zip the file itself, or set use_spec_file to false.",
                )
            keys = parse_spec(content, self.path)
            _carry_uploads(keys, tree, archive)
        return keys


def find_own_spec(plugin_path: str) -> OwnSpec | None:
    path = expand_home(plugin_path).absolute()
    with explaining_os_errors(path):
        if not path.is_file():
            spec = default_spec(path)
            return OwnSpec(spec, is_in_zip=False) if spec else None
    if may_be_main_file(path.name) or not zipfile.is_zipfile(path):
        return None
    with open_zip(path) as tree:
        names = {entry.place[0] for entry in tree.children(())}
    return next((OwnSpec(path / n, is_in_zip=True) for n in DEFAULT_NAMES if n in names), None)


def with_spec(request: RunRequest, spec: OwnSpec) -> RunRequest:
    """The spec's tests come first, and the request's other keys win."""
    given = {name: getattr(request, name) for name in request.model_fields_set}
    keys = spec.read(overruled=[name for name in given if name not in _TESTS])
    with _naming(spec):
        own = parse_request(keys | {"plugin_path": request.plugin_path})
    merged = {name: getattr(own, name) for name in own.model_fields_set} | given
    for name in _TESTS:
        first, asked = getattr(own, name), getattr(request, name)
        # A caller that has read the file itself sends the same tests, which must not run twice.
        merged[name] = asked if asked[: len(first)] == first else [*first, *asked]
    return parse_request(merged)


@contextmanager
def _naming(spec: OwnSpec) -> Iterator[None]:
    try:
        yield
    except InvalidRequest as problem:
        hint = "Correct that file, or set use_spec_file to false to leave it unread."
        raise InvalidRequest(problem.code, f"{spec.path}: {problem.message}", hint) from problem


def _file_in(tree: ZipTree, place: tuple[str, ...], most: int) -> bytes | None:
    entry = tree.follow(place) if place else None
    return tree.read(entry.place, most) if entry and entry.kind == "file" else None


def _places_of_uploads(keys: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Each mapping and key that may hold the path of a file to upload."""
    scenarios = keys.get("test_scenarios")
    for scenario in scenarios if isinstance(scenarios, list) else []:
        if isinstance(scenario, dict) and isinstance(files := scenario.get("files"), dict):
            yield from ((files, field) for field in files)
    for action in upload_actions(keys):
        # The path may stand in `value`, which can hold nothing but text.
        if action.get("value") and not action.get("file"):
            action["file"] = action.pop("value")
        yield action, "file"


def _carry_uploads(keys: dict[str, Any], tree: ZipTree, archive: Path) -> None:
    """Puts the content of each uploaded file in place of its path, which must be in the zip."""
    room, root = MOST_UPLOAD_BYTES, os.path.normpath(archive)
    for holder, key in _places_of_uploads(keys):
        if not isinstance(file := holder.get(key), str):
            continue
        path, content = Path(os.path.normpath(file)), None
        if path.is_relative_to(root) and not is_never_deployed(path.name):
            content = _file_in(tree, path.relative_to(root).parts, room + 1)
        if content is None:
            raise bad_upload(file, "is not in the zip", "Zip it too, or give {name, content}.")
        if (room := room - len(content)) < 0:
            raise bad_upload(
                file, "brings the uploads over the limit of 1 MB", "Use smaller files."
            )
        holder[key] = {"name": path.name, "base64": base64.b64encode(content).decode()}
