"""The release that sites have now, from which an update is tested."""

import asyncio
import re
from pathlib import Path

from plugincompass.models.events import Emit
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.settings import Settings
from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.reading import read_plugin


def is_version_number(upgrade_from: str) -> bool:
    """A folder with such a name is written ./1.0."""
    return bool(re.fullmatch(r"\d[\w.-]*", upgrade_from)) and not upgrade_from.lower().endswith(
        (".zip", ".php")
    )


def read_previous(path: str, slug: str) -> Bundle:
    try:
        return read_plugin(Path(path), slug, whole=True)
    except InvalidRequest as problem:
        raise InvalidRequest(
            problem.code, f"upgrade_from: {problem.message}", problem.hint
        ) from problem


async def previous_release(
    upgrade_from: str, slug: str, *, php: str, wordpress: str, settings: Settings, emit: Emit
) -> Bundle:
    if not is_version_number(upgrade_from):
        return await asyncio.to_thread(read_previous, upgrade_from, slug)
    from plugincompass.plugins.directory_source import DirectoryPlugin

    release, _ = await DirectoryPlugin(
        slug, upgrade_from, None, php, wordpress, settings, emit
    ).get()
    return await asyncio.to_thread(release.load)
