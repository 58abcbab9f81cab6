"""Removing what has had its time."""

import asyncio

from plugincompass.hosts.choice import choose_host
from plugincompass.models.settings import Settings
from plugincompass.storage.history import History


async def clean_up(settings: Settings) -> list[str]:
    """Gives the sites that were removed."""
    await asyncio.to_thread(History(settings).prune)
    return await choose_host(settings).cleanup()
