"""A private MariaDB or MySQL for one site, from the machine's own install."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from plugincompass.models.problems import HostError

READY = b"ready for connections"
# A disposable database needs neither room nor to survive a power cut.
_SMALL_AND_QUICK = (
    "--skip-networking --skip-grant-tables --performance-schema=OFF --skip-log-bin "
    "--innodb-buffer-pool-size=32M --innodb-flush-log-at-trx-commit=2 "
    "--innodb-doublewrite=OFF --innodb-use-native-aio=OFF --innodb-file-per-table=OFF "
    "--innodb-flush-method=nosync --key-buffer-size=1M --character-set-server=utf8mb4 "
    "--max-allowed-packet=64M --loose-debug-no-sync --loose-aria-pagecache-buffer-size=1M "
    # Each server knows one of these two.
    "--loose-innodb-log-file-size=8M --loose-innodb-redo-log-capacity=8M --loose-mysqlx=OFF"
)
# Run by the site's PHP, so that the template's files need no recovery in each clone.
SHUT_DOWN = "(new mysqli('localhost', 'root', '', '', 0, $argv[1]))->query('SHUTDOWN');"


@dataclass(frozen=True)
class MysqlServer:
    program: Path

    @property
    def is_mariadb(self) -> bool:
        return "maria" in self.program.name

    @property
    def files(self) -> list[Path]:
        install = self.program.parent.parent
        return [self.program, install / "lib", install / "share"]

    def _command(self, data: Path) -> list[str]:
        user = ["--user=root"] if os.geteuid() == 0 else []
        return [str(self.program), "--no-defaults", f"--datadir={data}", *user]

    def initialise_command(self, data: Path) -> list[str] | None:
        """MariaDB starts on an empty folder, since it runs without grant tables."""
        return None if self.is_mariadb else [*self._command(data), "--initialize-insecure"]

    def serve_command(self, data: Path, socket: str, init_file: Path) -> list[str]:
        places = [f"--socket={socket}", f"--init-file={init_file}", f"--pid-file={socket}.pid"]
        return [*self._command(data), *places, *_SMALL_AND_QUICK.split()]


def find_mysql() -> MysqlServer:
    folders = f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/usr/libexec:/usr/local/mysql/bin"
    program = shutil.which("mariadbd", path=folders) or shutil.which("mysqld", path=folders)
    if not program:
        raise mysql_unavailable("This machine has no MariaDB or MySQL server.")
    return MysqlServer(Path(program).resolve())


def mysql_unavailable(cause: str) -> HostError:
    return HostError(
        "mysql_unavailable",
        cause,
        "Install a server and a PHP with mysqli (on Debian: apt install mariadb-server php-cli "
        "php-mysql php-sqlite3 php-mbstring php-curl php-xml php-zip). No service need be running.",
    )
