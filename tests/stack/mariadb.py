"""The database server."""

from tests.stack.accounts import IS_ROOT, give, service_account
from tests.stack.servers import Server, call, program

PASSWORD = "host-database-password"


def mariadb(folder, options):
    account = service_account("mysql")
    give(account, folder.make("db"))
    granted = "`wordpress%`" if options.may_make_databases else "wordpress"
    grants = folder.render("grants.sql", password=PASSWORD, databases=granted)
    config = folder.render("my.cnf", user=f"user = {account.pw_name}" if IS_ROOT else "")
    defaults = f"--defaults-file={config}"
    call(program("mariadb-install-db"), defaults, "--skip-test-db", "--skip-name-resolve")
    command = [program("mariadbd"), defaults, f"--init-file={grants}"]
    return Server(command, folder / "db/socket", folder / "mariadb.log")


def _login(folder):
    return [f"--socket={folder / 'db/socket'}", "--user=wordpress", f"--password={PASSWORD}"]


def dump(folder):
    everything = ["--routines", "--events", "--skip-comments", "--skip-extended-insert"]
    return call(program("mariadb-dump"), "--no-defaults", *_login(folder), *everything, "wordpress")


def query(folder, statement):
    login = _login(folder)
    text = call(program("mariadb"), "--no-defaults", *login, "-NBe", statement, "wordpress")
    return [tuple(line.split("\t")) for line in text.splitlines()]
