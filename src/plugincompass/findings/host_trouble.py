"""What makes a step no evidence about the plugin."""

from plugincompass.findings import sql_errors
from plugincompass.findings.blame import Blame
from plugincompass.findings.php_messages import Cause, parse_message
from plugincompass.findings.records import (
    CheckpointFailed,
    DatabaseDown,
    Fatal,
    LoopbackFailed,
    PhpError,
    Records,
    SqlError,
)
from plugincompass.models.problems import HostError, NeedsMysql

_MYSQL_NAMES = ("mysqli", "wp_sqlite", "wp_mysql_on_sqlite")


def refuse_if_checkpoint_failed(records: Records) -> None:
    for failure in records.of(CheckpointFailed):
        raise HostError(
            "checkpoint_failed",
            f"The site's state could not be saved or restored: {failure.message[:400]}",
            "Check the host's database and free disk space, then run again.",
        )


def disk_full() -> HostError:
    return HostError("disk_full", "The host's disk is full.", "Free some space on it.")


def refuse_if_host_failed(records: Records) -> None:
    if records.of(DatabaseDown):
        raise HostError(
            "database_trouble",
            "The site's database cannot be reached.",
            "Check the database server, then run again.",
        )
    for record in records.of(PhpError, Fatal):
        if parse_message(record.message).cause is Cause.DISK_FULL:
            raise disk_full()
    if (failed := records.of(LoopbackFailed)) and not records.has_crash:
        raise HostError(
            "loopback_failed",
            f"The site could not reach itself at {failed[0].url}: {failed[0].message}",
            "The host must resolve its own name and have PHP workers to spare. Run again, or "
            "lower TEST_MAX_CONCURRENT.",
        )
    for query in records.of(SqlError):
        sql_errors.refuse_if_database_trouble(query)


def refuse_if_host_trouble(records: Records, blame: Blame, *, step_failed: bool) -> None:
    refuse_if_host_failed(records)
    for error in records.of(PhpError, Fatal) if blame.site.is_sqlite else ():
        php = parse_message(error.message)
        if php.cause is Cause.NATIVE_MYSQL or php.name.lower().startswith(_MYSQL_NAMES):
            message = (
                f"The plugin talks to MySQL directly, and the site is on SQLite: {php.text[:200]}"
            )
            if (
                step_failed
                or isinstance(error, Fatal)
                or blame.of_stack(error.stack).source == "plugin"
            ):
                raise SqliteGap(blame.shorten(message), is_certain=True)
    for record in records.of(SqlError):
        matters = step_failed or blame.of_stack(record.stack).source != "dependency"
        if matters and sql_errors.is_sqlite_gap(record):
            raise SqliteGap(
                f"SQLite cannot run a query that may be valid MySQL: {sql_errors.query(record)} "
                f"({sql_errors.reason(record)})",
                is_certain=sql_errors.is_sqlite_syntax(record),
            )


class SqliteGap(NeedsMysql):
    def __init__(self, message: str, *, is_certain: bool) -> None:
        hint = "The plugin is not at fault. Set database to mysql, which needs MariaDB and mysqli."
        super().__init__("sqlite_gap", message, hint)
        # Then no input could have avoided it.
        self.is_certain = is_certain
