"""Landlock, which Linux offers where there are no namespaces to be had, as in most containers."""

import json
from collections.abc import Sequence

from plugincompass.hosts.sandbox.base import SYSTEM_FILES, Access, Sandbox, own_program

_DEVICES = [f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom")]


class Landlock(Sandbox):
    name = "landlock"

    def command(self, argv: Sequence[str], access: Access) -> list[str]:
        network = access.network
        rules = {
            "readable": ["/proc", "/sys/devices/system/cpu", *SYSTEM_FILES, *access.readable],
            "writable": [*_DEVICES, *access.writable],
            "ports": network and [network.site_port, network.proxy_port],
            "has_unix_socket": access.has_unix_socket,
        }
        return own_program("under_landlock", json.dumps(rules, default=str), *argv)
