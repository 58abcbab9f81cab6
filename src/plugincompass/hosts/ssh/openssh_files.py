"""The key files that OpenSSH would read. It passes over those that are missing; asyncssh does not."""

from pathlib import Path
from typing import Any

import asyncssh

_USUAL_HOST_FILES = {
    "UserKnownHostsFile": ("~/.ssh/known_hosts", "~/.ssh/known_hosts2"),
    "GlobalKnownHostsFile": ("/etc/ssh/ssh_known_hosts", "/etc/ssh/ssh_known_hosts2"),
}


def with_files_that_exist(options: dict[str, Any]) -> dict[str, Any]:
    """An empty `known_hosts` means that no key is known, as `UserKnownHostsFile none` does."""
    config = asyncssh.SSHClientConnectionOptions(
        **options | {"config": (), "client_keys": None}
    ).config

    def existing(option: str, usual: tuple[str, ...] = ()) -> list[str]:
        named: Any = config.get(option, usual)
        return [str(path) for name in named if (path := Path(name).expanduser()).is_file()]

    found = {"known_hosts": [f for pair in _USUAL_HOST_FILES.items() for f in existing(*pair)]}
    if config.get("IdentityFile"):
        found["client_keys"] = existing("IdentityFile")
    return found | options


def known_hosts_in(files: str | list[str]) -> asyncssh.SSHKnownHosts:
    """Given no file, asyncssh would read the usual one, or check nothing."""
    return asyncssh.read_known_hosts(files) if files else asyncssh.import_known_hosts("")
