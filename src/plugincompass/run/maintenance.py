"""Looking after the host or fleet that the settings name."""

import asyncio

from plugincompass.hosts.choice import choose_host
from plugincompass.models.health import Usage
from plugincompass.models.settings import Settings
from plugincompass.run.last_failure import forget_old_failures
from plugincompass.storage.history import History
from plugincompass.storage.shared_resources import hold_shared_resources


async def clean_up(settings: Settings) -> list[str]:
    """Gives the sites that were removed. A fleet's workers remove their own."""
    await asyncio.to_thread(History(settings).prune)
    await asyncio.to_thread(forget_old_failures, settings)
    if not settings.temporal_address:
        return await choose_host(settings).cleanup()
    from plugincompass.fleet.workers import sweep

    async with hold_shared_resources():
        await sweep(settings)
    return []


async def usage_of(settings: Settings) -> Usage:
    if not settings.temporal_address:
        return await choose_host(settings).usage()
    from plugincompass.fleet.workers import fleet_usage

    async with hold_shared_resources():
        return await fleet_usage(settings)
