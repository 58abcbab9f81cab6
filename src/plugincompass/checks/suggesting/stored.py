"""A command that prints what a step has stored, without what differs from run to run."""

import re
from collections.abc import Iterator, Sequence
from os.path import commonprefix

from plugincompass.checks.site.step_record import StepRecord
from plugincompass.checks.site.writes import Target
from plugincompass.findings.records import Write
from plugincompass.plugins.bundle import Bundle

_PLAIN_NAME = re.compile(r"\w[\w-]*", re.A)
_MOST_COMMANDS, _MOST_OPTIONS, _MOST_COLUMNS, _LONGEST_VALUE = 3, 2, 10, 120
_POST_COLUMNS = ("post_type", "post_status", "post_title", "post_content", "post_parent")
_CORE_TABLES = re.compile(r"users|terms|term_\w+|comments|\w*meta|options")


def reading_command(runs: Sequence[StepRecord], plugin: Bundle) -> str | None:
    """`runs` are of one step, on different sites."""
    code = b"\0".join(text for name, text in plugin.files.items() if name.endswith(".php"))
    targets = [target for target in runs[0].stored if _is_own(target, code)]
    commands = [*_of_options([key for table, key in targets if table == "options"], runs[0])]
    for table in dict.fromkeys(table for table, key in targets if key and table != "options"):
        keys = ", ".join(f"'{key}'" for other, key in targets if other == table and key)
        where = f"WHERE meta_key IN ({keys}) ORDER BY meta_key, meta_value"
        commands.append(_query("meta_key, meta_value", table, where))
    for target in (target for target in targets if not target[1]):
        commands += _of_rows(target[0], [run.stored.get(target) or [] for run in runs])
    commands[1:1] = _of_events(runs[0], code)
    return " && ".join(commands[:_MOST_COMMANDS]) or None


def _of_events(run: StepRecord, code: bytes) -> list[str]:
    writes = (write for write in run.records.of(Write) if write.key == "cron")
    scheduling = [w for w in writes if any("/plugins/" in frame.file for frame in w.stack)]
    hooks = re.findall(r'\\"(\w+)\\";a:\d+:\{s:32:', scheduling[-1].query) if scheduling else []
    own = (hook for hook in sorted({*hooks}) if hook.encode() in code and hook[:3] != "wp_")
    return [f"wp cron event list --hook={hook} --format=count" for hook in own][:1]


def _is_own(target: Target, code: bytes) -> bool:
    """A name may be put together from a prefix, so its start is enough."""
    table, key = target
    if not all(map(_PLAIN_NAME.fullmatch, filter(None, target))):
        return False
    if not key:
        return not _CORE_TABLES.fullmatch(table)
    start = re.match(r"_?[^_-]*[_-]?", key)
    is_cores = key.startswith(("wp_", "_wp_", "_edit_", "_thumbnail_"))
    return not is_cores and bool(start and start[0].encode() in code)


def _of_options(names: list[str], run: StepRecord) -> Iterator[str]:
    """Those that start with the same word are listed together, the largest family first."""
    families: dict[str, list[str]] = {}
    for name in names:
        families.setdefault(re.split("(?<=.)[_-]", name)[0], []).append(name)
    for family in sorted(families.values(), key=len, reverse=True):
        kept = [name for name in family if run.stored["options", name] is not None]
        start = commonprefix(family)  # noqa: RUF071 (no paths)
        if (kept != family or len(family) > _MOST_OPTIONS) and len(start) >= 4:
            yield f"wp option list --search='{start}*' --orderby=option_name --format=csv"
        else:
            yield from (f"wp option get {name} --format=json" for name in kept[:_MOST_OPTIONS])


def _of_rows(table: str, runs: list[list[dict[str, object]]]) -> Iterator[str]:
    names = [*runs[0][0]] if runs[0] else []
    columns = [
        name
        for name in (_POST_COLUMNS if table == "posts" and names else names[1:])
        if _PLAIN_NAME.fullmatch(name)
        and all([row.get(name) for row in run] == [row[name] for row in runs[0]] for run in runs)
        and all(len(str(row[name])) <= _LONGEST_VALUE for row in runs[0][-3:])
    ]
    if table == "posts":
        # The pages that hold a shortcode are ours, and WordPress keeps revisions.
        rest = "WHERE post_status NOT IN ('auto-draft', 'inherit') AND post_name NOT LIKE 'page-%'"
        yield _query(
            ", ".join(columns or _POST_COLUMNS[:3]), table, f"{rest} ORDER BY ID DESC LIMIT 1"
        )
    elif columns:
        listed = ", ".join(f"t.{name}" for name in columns[:_MOST_COLUMNS])
        yield _query(listed, table, f"t ORDER BY t.{names[0]} DESC LIMIT 3")
    else:
        yield _query("COUNT(*)", table, "")


def _query(columns: str, table: str, rest: str) -> str:
    query = f"SELECT {columns} FROM {{table_prefix}}{table} {rest}"
    return f'wp db query "{query.strip()}"'
