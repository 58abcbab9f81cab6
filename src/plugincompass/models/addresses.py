"""Which hosts are on this machine or its private network."""

import ipaddress
import socket
from contextlib import suppress


def is_private_host(host: str) -> bool:
    """As far as its spelling tells. Another name may still lead to such an address."""
    with suppress(OSError, ValueError):
        # Resolvers also take 127.1 and 0x7f000001.
        host = socket.inet_ntoa(socket.inet_aton(host))
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return not (getattr(address, "ipv4_mapped", None) or address).is_global
    return f".{host.lower().rstrip('.')}".endswith(".localhost")
