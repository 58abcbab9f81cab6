"""A real WordPress host on loopback: sshd, a web server, PHP-FPM and MariaDB."""

from tests.stack.options import Options
from tests.stack.stack import Stack

__all__ = ["Options", "Stack"]
