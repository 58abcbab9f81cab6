import pytest

from plugincompass import Settings
from plugincompass.models.events import ignore_event
from plugincompass.models.request import RequiredPlugin
from plugincompass.plugins import directory_api
from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.dependencies import resolve_dependencies


@pytest.fixture
def cold(tmp_path, directory):
    """Settings with an empty cache of their own."""
    return Settings(home=tmp_path / "cold", **directory.settings)


@pytest.fixture
def stale_answers(monkeypatch):
    monkeypatch.setattr(directory_api, "FRESH_SECONDS", 0)


@pytest.fixture
def resolve(cold):
    """Entries are `slug`, `slug@range` or a dict. `needs` is the tested plugin's header."""

    def parse(entry):
        if isinstance(entry, str):
            slug, _, version = entry.partition("@")
            entry = {"plugin_slug": slug, "version": version or None}
        return RequiredPlugin.model_validate({"plugin_slug": "shop", **entry})

    def resolve(*entries, needs="", php="8.2.0", wordpress="6.8", emit=ignore_event, **changed):
        return resolve_dependencies(
            [parse(entry) for entry in entries],
            Bundle("sample", "sample.php", {"Requires Plugins": needs}, {}),
            php=php,
            wordpress=wordpress,
            settings=cold.model_copy(update=changed),
            emit=emit,
        )

    return resolve
