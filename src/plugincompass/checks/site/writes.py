"""Which of a request's writes store something, and which are only WordPress keeping house."""

import re

from plugincompass.findings.records import Records, Write

_HOUSEKEEPING = re.compile(
    r"_(site_)?transient_.*|cron|rewrite_rules|session_tokens|_edit_l(ock|ast)|recently_activated"
    r"|.*(user-settings(-time)?|dashboard_quick_press_last_post_id|persisted_preferences)"
    r"|_pingme|_encloseme|can_compress_scripts|recovery_keys|action_scheduler_.*"
)
_LITERAL = r"'(?:[^'\\]|\\.)*'|[^\s,()']+(?:\(\))?"

# A table, with the option's name or the meta key where it has one.
Target = tuple[str, str]


def target_of(write: Write) -> Target:
    return write.table, write.key


def lasting_writes(records: Records) -> list[Write]:
    return [write for write in records.of(Write) if write.rows and not is_housekeeping(write)]


def is_housekeeping(write: Write) -> bool:
    return bool(
        _HOUSEKEEPING.fullmatch(write.key)
        or write.table.startswith("actionscheduler_")
        or (write.table == "posts" and "'auto-draft'" in write.query)
        or write.ours
    )


def values_in(query: str) -> dict[str, str]:
    """By column, as they stand in a plain INSERT or UPDATE, without their quotes."""
    pairs = re.findall(rf"(\w+)`?\s*=\s*({_LITERAL})", query, re.S)
    if insert := re.match(r"[^(']*\(([^)]*)\)\s*VALUES\s*\((.*)", query, re.I | re.S):
        values = re.findall(_LITERAL, insert[2], re.S)
        pairs = [*zip(re.findall(r"\w+", insert[1]), values, strict=False)]
    # What is set comes before the WHERE.
    return {name: value.removeprefix("'").removesuffix("'") for name, value in pairs[::-1]}
