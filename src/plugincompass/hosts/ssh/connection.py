"""SSH connections, shared between runs within sshd's default limits."""

import asyncio
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import asyncssh

from plugincompass.hosts.ssh.openssh_files import known_hosts_in, with_files_that_exist
from plugincompass.models.problems import HostError, InvalidRequest
from plugincompass.models.settings import Settings

# sshd allows ten, and frees them late.
_CHANNELS_PER_CONNECTION = 5
_SECONDS_OF_RETRIES = 45


class ConnectionPool:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._channels: dict[asyncssh.SSHClientConnection, int] = {}
        self._connecting = asyncio.Lock()

    @asynccontextmanager
    async def process(self, command: str) -> AsyncIterator[asyncssh.SSHClientProcess[bytes]]:
        for tries_left in (3, 2, 1, 0):
            connection = await self._reserve()
            try:
                try:
                    process: asyncssh.SSHClientProcess[bytes]
                    process = await connection.create_process(command, encoding=None)
                # The connection died while idle, or sshd has not freed a channel yet.
                except (asyncssh.Error, OSError) as error:
                    if not tries_left:
                        raise _unreachable(self._settings, error) from error
                    await asyncio.sleep(0.1)
                    continue
                try:
                    yield process
                finally:
                    process.close()
                return
            finally:
                self._channels[connection] -= 1

    async def _reserve(self) -> asyncssh.SSHClientConnection:
        async with self._connecting:
            for connection, channels in list(self._channels.items()):
                if connection.is_closed():
                    if not channels:
                        del self._channels[connection]
                elif channels < _CHANNELS_PER_CONNECTION:
                    break
            else:
                connection = await _connect(self._settings)
            self._channels[connection] = self._channels.get(connection, 0) + 1
            return connection

    async def close(self) -> None:
        for connection in self._channels:
            connection.close()
            await connection.wait_closed()


def _options(settings: Settings) -> dict[str, Any]:
    """What is not set here comes from ~/.ssh/config and the SSH agent."""
    for name, file in (("KEY", settings.ssh_key), ("KNOWN_HOSTS", settings.ssh_known_hosts)):
        if file and not file.is_file():
            raise InvalidRequest(
                "invalid_setting",
                f"TEST_WP_SSH_{name} names {file}, which is not a file.",
                "Correct the path.",
            )
    given = {
        "host": settings.host,
        "port": settings.ssh_port,
        "username": settings.ssh_user,
        "client_keys": settings.ssh_key and [str(settings.ssh_key)],
        "known_hosts": settings.ssh_known_hosts and str(settings.ssh_known_hosts),
    }
    return {
        **{name: value for name, value in given.items() if value},
        "preferred_auth": "publickey",
        "ignore_encrypted": True,
        "agent_forwarding": False,
        "request_pty": False,
        "connect_timeout": 30,
        "keepalive_interval": 15,
    }


async def _connect(settings: Settings) -> asyncssh.SSHClientConnection:
    options = _options(settings)
    give_up, pause = time.monotonic() + _SECONDS_OF_RETRIES, 0.1
    while True:
        try:
            options = with_files_that_exist(options)
            known: dict[str, Any] = {"known_hosts": known_hosts_in(options["known_hosts"])}
            return await asyncssh.connect(**options | known)
        except (asyncssh.HostKeyNotVerifiable, asyncssh.KeyExchangeFailed) as error:
            raise _key_trouble(options, error) from error
        except asyncssh.PermissionDenied as error:
            raise HostError(
                "ssh_login_refused",
                f"{settings.host} refused the login: {error.reason}.",
                "Check TEST_WP_SSH_USER, and that the public half of TEST_WP_SSH_KEY is in that "
                "user's authorized_keys. A key with a passphrase must be added to ssh-agent.",
            ) from error
        except ValueError as error:
            raise InvalidRequest(
                "invalid_setting",
                f"An SSH key, known_hosts or config file cannot be read: {error}.",
                "TEST_WP_SSH_KEY must name the private key, not the .pub file.",
            ) from error
        # sshd drops some handshakes when more than ten arrive at once.
        except (asyncssh.ConnectionLost, ConnectionResetError, BrokenPipeError) as error:
            if time.monotonic() > give_up:
                raise _unreachable(settings, error) from error
            await asyncio.sleep(random.uniform(pause, 2 * pause))
            pause = min(2 * pause, 2)
        except (asyncssh.Error, OSError) as error:
            raise _unreachable(settings, error) from error


def _unreachable(settings: Settings, error: Exception) -> HostError:
    return HostError(
        "ssh_unreachable",
        f"{settings.host} cannot be reached by SSH: {str(error) or 'no answer in time'}.",
        "Check TEST_WP_HOST (a name or address, not a URL) and TEST_WP_SSH_PORT.",
    )


def _key_trouble(options: dict[str, Any], error: Exception) -> HostError:
    """asyncssh raises one error for both cases, so look for an entry ourselves."""
    resolved = asyncssh.SSHClientConnectionOptions(**{**options, "config": ()})
    host, port = resolved.host_key_alias or resolved.host, resolved.port
    known, named = known_hosts_in(options["known_hosts"]), options["known_hosts"]
    files = named if isinstance(named, str) else ", ".join(named) or "any known_hosts file"
    is_listed = False
    with suppress(OSError, ValueError):
        is_listed = any(asyncssh.match_known_hosts(known, host, "", None if port == 22 else port))
    if is_listed:
        return HostError(
            "ssh_changed_host_key",
            f"The host key of {host} is not the one in {files}.",
            "Someone may be in between. If the host was reinstalled, check its new fingerprint, "
            "then remove the old entry with ssh-keygen -R.",
        )
    return HostError(
        "ssh_unknown_host_key",
        f"The host key of {host} is not in {files} ({error}).",
        f"Connect once with `ssh -p {port} {host}`, and accept its fingerprint after checking it.",
    )
