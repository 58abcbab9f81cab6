"""From one step's journal records to findings."""

from collections.abc import Iterator

from plugincompass.findings import php_errors, sql_errors
from plugincompass.findings.blame import Blame, Origin
from plugincompass.findings.records import Record, of_kind
from plugincompass.models.problems import HostError, NeedsMysql
from plugincompass.models.result import Finding

# What breaks the plugin for its users. All else is what it logs and survives.
FATAL_CODES = {"php_fatal", "php_parse_error", "callback_missing", "hang"}
BREAKING_CODES = FATAL_CODES | {"sql_error", "early_output", "shortcode_echoes", "block_echoes"}


def refuse_if_host_failed(records: list[Record]) -> None:
    if of_kind(records, "database_down"):
        raise HostError(
            "database_trouble",
            "The site's database cannot be reached.",
            "Check the database server, then run again.",
        )
    for record in of_kind(records, "php_error", "fatal"):
        if "No space left on device" in record.message:
            raise HostError("disk_full", "The host's disk is full.", "Free some space on it.")
    if (failed := of_kind(records, "loopback_failed")) and not of_kind(records, "hang", "fatal"):
        raise HostError(
            "loopback_failed",
            f"The site could not reach itself at {failed[0].data['url']}: {failed[0].message}",
            "The host must resolve its own name and have PHP workers to spare. Run again, or "
            "lower TEST_MAX_CONCURRENT.",
        )
    for record in of_kind(records, "sql_error"):
        sql_errors.refuse_if_database_trouble(record)


def refuse_if_host_trouble(records: list[Record], blame: Blame, *, step_failed: bool) -> None:
    """Raise what makes this step no evidence about the plugin."""
    refuse_if_host_failed(records)
    for record in of_kind(records, "sql_error"):
        matters = step_failed or blame.of_stack(record.stack).source != "dependency"
        if matters and sql_errors.is_sqlite_gap(record):
            raise NeedsMysql(
                "sqlite_gap",
                f"SQLite cannot run a query that may be valid MySQL: {sql_errors.query(record)} "
                f"({sql_errors.reason(record)})",
                "The plugin is not at fault. Set database to auto or mysql.",
            )


def interpret(records: list[Record], blame: Blame) -> Iterator[Finding]:
    for record in records:
        if finding := _finding(record, records, blame):
            yield finding


def _finding(record: Record, records: list[Record], blame: Blame) -> Finding | None:
    match record.kind:
        case "fatal":
            same_request = [other for other in records if other.request == record.request]
            return php_errors.fatal_finding(record, same_request, blame)
        case "hang":
            what = f"Timed out: still running after {record.data['seconds']:.0f} s."
            return php_errors.hang_finding(blame.of_stack(record.stack, is_fatal=True), what)
        case "php_error":
            finding = php_errors.survived_finding(record, blame)
            # An old WordPress on a new PHP raises hundreds, and it was we who cut it off from home.
            is_noise = finding.code == "php_deprecated" or "WordPress.org" in finding.message
            return None if is_noise and finding.source == "core" else finding
        case "early_output":
            return php_errors.early_output_finding(record.stack[0], blame)
        case "sql_error" if not record.data["silenced"]:
            return sql_errors.sql_finding(record, blame)
        case "http" if record.data["outcome"] == "blocked":
            origin = blame.of_stack(record.stack)
            if origin.source == "core":
                return None
            return origin.finding(
                "http_blocked",
                # The query often holds a key.
                f"Blocked {record.data['method']} {record.data['url'].partition('?')[0]}",
                "List its host in allow_http, or answer it with http_mocks.",
            )
        case "table" if record.data["sqlite"] and blame.of_stack(record.stack).source == "plugin":
            return Origin("host").finding(
                "mysql_untested",
                "The plugin's tables were created on SQLite, and MySQL has not seen them.",
                "SQLite accepts some tables that MySQL refuses. Set database to mysql to be sure.",
            )
        case "shortcode" | "block" if record.data["printed"]:
            return blame.of_callback(record.data["callback"]).finding(
                f"{record.kind}_echoes",
                f"The {record.kind} {record.data['tag']} echoes its output, which lands outside "
                "the content and corrupts REST replies.",
                "Return the HTML from the callback.",
            )
    return None
