"""The command, run by a user who is not root, with the machine's PHP, servers and browser hidden."""

import shutil
from pathlib import Path

from tests.front_ends.support import COMMAND

PROGRAMS = ("bin/php*", "sbin/php*", "sbin/mariadbd", "sbin/nginx", "bin/chromium*")
FOLDERS = ("/etc/php", "/usr/lib/php", "/usr/share/mysql", "/usr/lib/chromium", "/usr/share/fonts")
LIBRARIES = ("libgd.so*", "libzip.so*", "libonig.so*", "libnss3.so", "liburing.so*", "libpulse.so*")


def on_a_bare_machine():
    files = [file for pattern in PROGRAMS for file in Path("/usr").glob(pattern)]
    files += [file for pattern in LIBRARIES for file in Path("/usr/lib").glob(f"*/{pattern}")]
    line = [shutil.which("bwrap"), "--unshare-user", "--uid", "1000", "--dev-bind", "/", "/"]
    for file in {file.resolve() for file in files}:
        line += ["--ro-bind", "/dev/null", file]
    for folder in filter(Path.exists, map(Path, FOLDERS)):
        line += ["--tmpfs", folder]
    return [*line, *COMMAND]
