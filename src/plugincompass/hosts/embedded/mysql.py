"""A private MariaDB or MySQL for one site."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from plugincompass.hosts.packages.install import Software, install
from plugincompass.models.events import Emit
from plugincompass.models.problems import HostError

READY = b"ready for connections"
MARIADB = Software("MariaDB", ("mariadb-server-core",), ("usr/sbin/mariadbd",))
# A disposable database needs neither room nor to survive a power cut.
_SMALL_AND_QUICK = (
    "--performance-schema=OFF --skip-log-bin --innodb-buffer-pool-size=16M "
    "--max-connections=40 --table-open-cache=400 --host-cache-size=0 "
    "--innodb-buffer-pool-load-at-startup=OFF --innodb-log-buffer-size=2M "
    "--innodb-flush-log-at-trx-commit=2 --innodb-doublewrite=OFF --innodb-use-native-aio=OFF "
    "--innodb-file-per-table=OFF --innodb-flush-method=nosync --innodb-autoextend-increment=1 "
    "--key-buffer-size=1M --character-set-server=utf8mb4 --max-allowed-packet=64M"
)
_OF_MARIADB = (
    "--skip-grant-tables --skip-ssl --loose-debug-no-sync --aria-pagecache-buffer-size=1M "
    "--innodb-log-file-size=4M --innodb-undo-tablespaces=0 "
    "--innodb-data-file-path=ibdata1:3M:autoextend --innodb-temp-data-file-path=ibtmp1:3M:autoextend"
)
_OF_MYSQL = "--loose-innodb-redo-log-capacity=8M --loose-mysqlx=OFF"
# Run by the site's PHP, so that the template's files need no recovery in each clone.
SHUT_DOWN = (
    "[$host, $place] = explode(':', $argv[1], 2);"
    "(new mysqli($host, 'root', '', '', (int) $place, $place))->query('SHUTDOWN');"
)


@dataclass(frozen=True)
class MysqlServer:
    program: Path
    # The folder of a server from the cache.
    root: Path | None = None

    @property
    def is_mariadb(self) -> bool:
        return "maria" in self.program.name

    @property
    def files(self) -> list[Path]:
        install = self.program.parent.parent
        return [self.root] if self.root else [self.program, install / "lib", install / "share"]

    def _command(self, data: Path) -> list[str]:
        options = ["--user=root"] if os.geteuid() == 0 else []
        options += [f"--basedir={self.root}/usr"] if self.root else []
        return [str(self.program), "--no-defaults", f"--datadir={data}", *options]

    def initialise_command(self, data: Path) -> list[str] | None:
        """MariaDB starts on an empty folder, since it runs without grant tables."""
        return None if self.is_mariadb else [*self._command(data), "--initialize-insecure"]

    def serve_command(self, data: Path, address: Path | int, run: Path, init: Path) -> list[str]:
        """`address` is a socket or a port, and `run` a folder for what lasts while it runs."""
        if isinstance(address, Path):
            places = [f"--socket={address}", "--skip-networking"]
        else:
            places = ["--socket=", f"--port={address}", "--bind-address=127.0.0.1"]
        places += [f"--init-file={init}", f"--pid-file={run}/mysql.pid"]
        tuning = f"{_SMALL_AND_QUICK} {_OF_MARIADB if self.is_mariadb else _OF_MYSQL}"
        return [*self._command(data), *places, *tuning.split()]


def host_name(address: Path | int) -> str:
    """As DB_HOST has it."""
    return f"{'localhost' if isinstance(address, Path) else '127.0.0.1'}:{address}"


async def find_mysql(asked: str, cache: Path, emit: Emit) -> MysqlServer | None:
    """Unasked, an installed MySQL comes last: it is slow to start, and AppArmor may confine it."""
    if asked == "sqlite":
        return None
    folders = f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/usr/libexec:/usr/local/mysql/bin"
    program = shutil.which("mariadbd", path=folders) or shutil.which("mysqld", path=folders)
    installed = MysqlServer(Path(program).resolve()) if program else None
    if installed and (installed.is_mariadb or asked == "mysql"):
        return installed
    root = await install(MARIADB, cache, emit)
    return MysqlServer(root / MARIADB.programs[0], root) if root else installed


def mysql_unavailable(cause: str) -> HostError:
    return HostError(
        "mysql_unavailable",
        cause,
        "Install MariaDB and a PHP with mysqli, or set database to sqlite. No service need be running.",
    )
