"""A plugin that another needs, known by a small manifest until its files are wanted."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from plugincompass.models.problems import HostError, InvalidRequest
from plugincompass.models.result import Finding
from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.downloads import Held
from plugincompass.plugins.fetching import Unreachable, Unusable
from plugincompass.plugins.reading import read_plugin


class Manifest(BaseModel):
    slug: str
    main_file: str
    headers: dict[str, str]
    digest: str


def read_manifest(path: Path, slug: str) -> Manifest:
    bundle = read_plugin(path, slug, whole=True)
    return Manifest(
        slug=slug, main_file=bundle.main_file, headers=dict(bundle.headers), digest=bundle.digest
    )


def read_downloaded_manifest(path: Path, slug: str) -> Manifest:
    try:
        return read_manifest(path, slug)
    except InvalidRequest as problem:
        cause = problem.message.replace(repr(str(path)), "the file").rstrip(".")
        raise Unusable(f"what came is not a plugin's zip ({cause})") from problem


@dataclass(frozen=True)
class Dependency:
    manifest: Manifest
    # A local plugin, or a download, which stays in the cache while this object lives.
    origin: Path | Held
    activate: bool = True

    @property
    def slug(self) -> str:
        return self.manifest.slug

    @property
    def basename(self) -> str:
        return f"{self.slug}/{self.manifest.main_file}"

    @property
    def headers(self) -> Mapping[str, str]:
        return self.manifest.headers

    @property
    def version(self) -> str:
        return self.headers.get("Version", "")

    @property
    def digest(self) -> str:
        return self.manifest.digest

    def load(self) -> Bundle:
        path = self.origin.path if isinstance(self.origin, Held) else self.origin
        try:
            bundle = read_plugin(path, self.slug, whole=True)
        except InvalidRequest as problem:
            raise self._changed() from problem
        # Other files under this digest would spoil the template for every later run.
        if bundle.digest != self.digest:
            raise self._changed()
        return bundle

    def _changed(self) -> HostError:
        if isinstance(self.origin, Held):
            self.origin.path.unlink(missing_ok=True)
        return cannot_have(
            "dependency_changed", f"The files of {self.slug} changed before use.", "Run again."
        )


def cannot_have(code: str, message: str, hint: str) -> HostError:
    return HostError(code, message, hint, "dependency")


def or_from_disk(slug: str) -> str:
    return f"name a copy of {slug} in required_plugins with source local (--require PATH)"


def not_fetched(slug: str, cause: Unreachable | Unusable) -> HostError:
    if isinstance(cause, Unreachable):
        return cannot_have(
            "dependency_unavailable",
            f"{slug} cannot be fetched, and no cached version fits: {cause}.",
            f"Check the network and run again, or {or_from_disk(slug)}.",
        )
    return cannot_have(
        "dependency_download_failed",
        f"{slug} could not be downloaded: {cause}.",
        f"Check that the address gives the plugin's zip, or {or_from_disk(slug)}.",
    )


def cached_instead(dependency: Dependency, cause: Unreachable) -> Finding:
    return Finding(
        category="setup",
        code="dependency_from_cache",
        message=f"The cached {dependency.slug} {dependency.version} was used: {cause}.",
        hint="A newer one may exist. Run again once its source can be reached.",
        source="dependency",
    )


def needs_more(slug: str, version: str, unmet: list[tuple[str, str, str]]) -> HostError:
    names = {"Requires PHP": "PHP", "Requires at least": "WordPress"}
    needs = " and ".join(
        f"{names[header]} {needed} (the site has {actual})" for header, needed, actual in unmet
    )
    return cannot_have(
        "dependency_requirement_unmet",
        f"{slug} {version} needs {needs}.",
        f"Test on a newer site, or name an older version of {slug} in required_plugins.",
    )
