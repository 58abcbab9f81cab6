"""The entries of required_plugins, checked before anything is fetched."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from plugincompass.models.problems import InvalidRequest
from plugincompass.models.request import RequiredPlugin
from plugincompass.plugins.fetching import shown
from plugincompass.plugins.slug import make_slug, without_version
from plugincompass.plugins.versions import exact_version


def check_requested(
    required: Sequence[RequiredPlugin], under_test: str
) -> dict[str, RequiredPlugin]:
    """By slug, each with the source that its source_url implies."""
    entries: dict[str, RequiredPlugin] = {}
    for entry in required:
        slug = entry.plugin_slug
        if slug == under_test:
            raise _mistake(slug, "is the plugin under test", "Remove it from required_plugins.")
        if slug in entries:
            raise _mistake(slug, "is named twice", "A site holds one version of it: keep one.")
        exact_version(entry.version)  # Refuses a malformed range.
        entries[slug] = entry.model_copy(update={"source": _source_of(entry)})
    return entries


def _source_of(entry: RequiredPlugin) -> str:
    slug, place = entry.plugin_slug, entry.source_url
    if place is None:
        if entry.source == "wordpress.org":
            return entry.source
        raise _mistake(slug, f"has source {entry.source} and no source_url", "Add source_url.")
    is_url = "://" in place
    if "\0" in place or (is_url and not re.match(r"https?://[^/?#\s]", place, re.I)):
        raise _mistake(
            slug, "has a source_url that is not http(s)", "Give an http(s) URL, or a local path."
        )
    implied = "url" if is_url else "local"
    if entry.source not in (implied, "wordpress.org"):
        raise _mistake(
            slug,
            f"has source {entry.source}, but its source_url is {'a URL' if is_url else 'a path'}",
            f"Set source to {implied}, or correct source_url.",
        )
    return implied


def _mistake(slug: str, cause: str, hint: str) -> InvalidRequest:
    return InvalidRequest("invalid_dependency", f"The required plugin {slug} {cause}.", hint)


def slug_of_source(place: str) -> str:
    """The slug that a URL or path stands for, without the version or branch in its name."""
    if "://" in place:
        place = unquote(shown(place))
        # GitHub and GitLab name an archive after its tag, and the repository comes before.
        if forge := re.search(
            r"/([^/]+?)(?:/-)?/(?:archive|zipball)/(?=.)", place.split("/", 3)[-1]
        ):
            return make_slug(forge[1])
    name = re.sub(r"\.(zip|php)$", "", place.rstrip("/").rpartition("/")[2], flags=re.I)
    # By name alone, contact-form-7.5.9 cannot be told from woocommerce-10.9.0.
    if released := re.fullmatch(r"([^.]*contact-form-7)(\.\d+)+", name):
        return make_slug(released[1])
    name = re.sub(
        r"(?<=.)(-(main|master|trunk|develop)|\.latest-stable)$", "", without_version(name)
    )
    return make_slug(name)
