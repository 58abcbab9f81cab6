"""Does what a site must be able to, and prints which ways out of its sandbox were open."""

import socket
import sys
from contextlib import suppress
from pathlib import Path


def main(inside: Path, outside: Path, proxy_port: int, tcp_port: int, udp_port: int) -> None:
    (inside / "own").write_text("own")
    socket.create_connection(("127.0.0.1", proxy_port), 10).close()
    with suppress(OSError):
        outside.read_text()
        print("read")
    with suppress(OSError):
        socket.create_connection(("127.0.0.1", tcp_port), 10).close()
        print("tcp")
    # These may seem to work within the sandbox, so the caller looks at what arrived.
    with suppress(OSError):
        outside.write_text("changed")
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.sendto(b"udp", ("127.0.0.1", udp_port))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
