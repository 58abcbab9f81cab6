"""Findings for failed queries, told apart from the database's own limits and troubles."""

import html
import re

from plugincompass.findings.blame import Blame
from plugincompass.findings.records import Record
from plugincompass.models.problems import HostError
from plugincompass.models.result import Finding

_TROUBLE = re.compile(
    r"gone away|Lost connection|Too many connections|shutdown in progress|Connection was killed"
    r"|Deadlock found|Lock wait timeout|database is locked|disk is full|disk I/O|No space left"
    r"|table .* is full|was interrupted|command denied|exceeded the 'max_",
    re.I,
)
_BAD_SYNTAX = re.compile(r"Failed to parse the MySQL query|error in your SQL syntax")
_MISSING_TABLE = re.compile(r"no such table: (?!information_schema|mysql)|Table .* doesn't exist")
# SQLite's refusals that MySQL would make too. It reads MySQL's keywords as column names.
_REFUSED_BY_BOTH = re.compile(
    r"Duplicate (entry|column|key)|UNIQUE constraint failed|already exists|Unknown column"
    r"|no column named|ambiguous column|no such column: (\w+\.)?(?!(?i:(micro)?second|minute|hour"
    r"|day|week|month|quarter|year|current_\w+|utc_\w+|local\w+)\b)"
)


def reason(record: Record) -> str:
    """The SQLite drop-in wraps its message in a page of HTML."""
    wrapped = re.search(r"(SQLSTATE\[|Failed to parse)[^<\n]*", record.message)
    return html.unescape(wrapped[0] if wrapped else record.message).strip()[:400]


def query(record: Record) -> str:
    return " ".join(record.data["query"].split())[:500]


def is_sqlite_gap(record: Record) -> bool:
    known = (_BAD_SYNTAX, _MISSING_TABLE, _REFUSED_BY_BOTH, _TROUBLE)
    return record.data["sqlite"] and not any(pattern.search(reason(record)) for pattern in known)


def refuse_if_database_trouble(record: Record) -> None:
    if _TROUBLE.search(reason(record)):
        raise HostError(
            "database_trouble",
            f"The site's database failed: {reason(record)}",
            "Check the database server and the disk, then run again.",
        )


def sql_finding(record: Record, blame: Blame) -> Finding:
    origin = blame.of_stack(record.stack)
    what = f"{reason(record)} Query: {query(record)}"
    if _BAD_SYNTAX.search(reason(record)):
        hint = "Correct the SQL. A column named after a reserved word needs another name."
        return origin.finding("sql_error", f"SQL syntax error: {what}", hint)
    if _MISSING_TABLE.search(reason(record)):
        is_read = re.match(r"\(?\s*(SELECT|SHOW|DESC)", query(record), re.I)
        hint = "Create the table at activation, before it is used."
        return origin.finding("sql_missing_table" if is_read else "sql_error", what, hint)
    return origin.finding("sql_error", what, "Correct the query, or the table that it uses.")
