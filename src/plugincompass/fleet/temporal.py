"""The Temporal server, and the one workflow. Its history holds a run's name and nothing else."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from temporalio import workflow
from temporalio.client import Client, TLSConfig
from temporalio.common import RetryPolicy
from temporalio.service import RPCError

from plugincompass.models.problems import HostError, InvalidRequest
from plugincompass.models.settings import Settings
from plugincompass.storage.shared_resources import shared

# Named for the format of what travels, so that a worker never takes a run that it cannot read.
TASK_QUEUE = "plugincompass-1"
ACTIVITY = "test_plugin"
MOST_ATTEMPTS = 4
_SILENCE_OF_A_DEAD_WORKER = timedelta(seconds=10)


@dataclass
class Ticket:
    session_id: str
    queue_timeout: float


@workflow.defn(name="plugincompass_run", sandboxed=False)
class RunWorkflow:
    @workflow.run
    async def run(self, ticket: Ticket) -> None:
        await workflow.execute_activity(
            ACTIVITY,
            ticket.session_id,
            # The caller enforces the queue's timeout, and the worker the run's. These two only
            # end a run whose caller is gone.
            schedule_to_start_timeout=timedelta(seconds=ticket.queue_timeout + 60),
            start_to_close_timeout=timedelta(days=1),
            heartbeat_timeout=_SILENCE_OF_A_DEAD_WORKER,
            retry_policy=RetryPolicy(maximum_attempts=MOST_ATTEMPTS),
        )


def _unreachable(settings: Settings, error: Exception) -> HostError:
    return HostError(
        "fleet_unreachable",
        f"Temporal at {settings.temporal_address} cannot be used: {str(error)[:300]}",
        "Check that it is running, and the TEST_TEMPORAL_ settings for address, namespace, TLS "
        "and API key.",
    )


@contextmanager
def explaining_temporal(settings: Settings) -> Iterator[None]:
    try:
        yield
    except RPCError as error:
        raise _unreachable(settings, error) from error


def _tls(settings: Settings) -> TLSConfig | bool:
    def read(file: Path | None) -> bytes | None:
        try:
            return file.read_bytes() if file else None
        except OSError as error:
            message = f"{file} cannot be read: {error.strerror}."
            raise InvalidRequest("invalid_setting", message, "Correct its path.") from error

    files = (settings.temporal_tls_ca, settings.temporal_tls_cert, settings.temporal_tls_key)
    is_implied = bool(settings.temporal_api_key or any(files))
    if not (is_implied if settings.temporal_tls is None else settings.temporal_tls):
        return False
    authority, certificate, key = map(read, files)
    return TLSConfig(server_root_ca_cert=authority, client_cert=certificate, client_private_key=key)


class _Link:
    def __init__(self) -> None:
        self.client: Client | None = None
        self.connecting = asyncio.Lock()

    async def close(self) -> None:
        self.client = None


async def connect(settings: Settings) -> Client:
    """Call it within `hold_shared_resources`."""
    key, address = settings.temporal_api_key, str(settings.temporal_address)
    link = shared((address, settings.temporal_namespace, key), _Link)
    async with link.connecting:
        try:
            link.client = link.client or await Client.connect(
                address,
                namespace=settings.temporal_namespace,
                api_key=key.get_secret_value() if key else None,
                tls=_tls(settings),
            )
        except (RuntimeError, ValueError) as error:
            raise _unreachable(settings, error) from error
    return link.client
