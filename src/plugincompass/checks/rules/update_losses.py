"""What a site had before its update and no longer shows, and what only a fresh install has.

A value that shows on any page was migrated, and one whose field is gone was retired.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from plugincompass.checks.actions.action import Action, command, to_scenarios
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.forms.parsing import Control, Form, forms_in
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.html import visible_text
from plugincompass.checks.rules.handling_code import markup_of
from plugincompass.checks.rules.locating import of_callback
from plugincompass.checks.rules.saved_values import entered_in
from plugincompass.findings.blame import Blame, first_origin
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import ProbeData, Write
from plugincompass.source import tree
from plugincompass.source.inputs import key_of
from plugincompass.source.plugin_source import PluginSource, Spot

UPDATE_LOSES_DATA = FindingType(
    "update_loses_data",
    "compatibility",
    "error",
    "A setting or a row that was saved with the previous release is gone after the update.",
    "Carry the old data over when the stored version differs, and write defaults only where "
    "nothing is stored.",
)
UPDATE_LACKS_COLUMN = FindingType(
    "update_lacks_column",
    "compatibility",
    "error",
    "A fresh install has a table or a column that an updated site lacks.",
    "An update runs no activation hook. Keep a schema version in an option, compare it on "
    "plugins_loaded, and call dbDelta() when it differs.",
)


class Stored(ProbeData):
    columns: dict[str, list[str]] = {}
    # Each word that the audit typed, with a table and the option or meta key that holds it.
    words: dict[str, tuple[str, str]] = {}


class Field(NamedTuple):
    page: Trace
    form: Form
    name: str

    @property
    def control(self) -> Control:
        return self.form.fields[self.name][0]

    @property
    def values(self) -> list[str]:
        return self.form.shown(self.name)


def _fields_on(pages: Sequence[Trace]) -> list[Field]:
    admin = (page for page in pages if "/wp-admin/" in page.url)
    forms = ((page, form) for page in admin for form in forms_in(page.page.text, page.page.url))
    return [Field(page, form, name) for page, form in forms for name in form.fields]


@dataclass
class Before:
    """What the site held under the previous release."""

    stored: Stored = field(default_factory=Stored)
    fields: list[Field] = field(default_factory=list)
    # By page: the typed words that it showed outside any field.
    shown: dict[str, set[str]] = field(default_factory=dict)
    # What the first requests after the update wrote.
    writes: list[Write] = field(default_factory=list)

    def take_in(self, saves: Sequence[Trace], pages: Sequence[Trace], stored: Stored) -> None:
        entered = {name: values for save in saves for name, values in entered_in(save).items()}
        self.stored = stored
        self.fields = [
            f for f in _fields_on(pages) if any(f.values) and f.values == entered.get(f.name)
        ]
        in_fields = TOKEN.findall(" ".join(value for one in self.fields for value in one.values))
        for page in pages:
            self.shown[page.action.label] = {*TOKEN.findall(visible_text(page.page.text))} - {
                *in_fields
            }


def lost_values(
    before: Before, pages: Sequence[Trace], now: Stored, fresh: Stored, blame: Blame
) -> Iterator[Fault]:
    shown = {word for page in pages for word in TOKEN.findall(page.page.text.lower())}
    writes = [
        *before.writes,
        *(w for page in pages for one in page.history for w in one.records.of(Write)),
    ]

    def origin(word: str, page: Trace | None, name: str = "") -> Origin:
        place = before.stored.words.get(word)
        for write in writes if word not in now.words else ():
            is_there = (write.table, write.key) == place or (
                not place and write.key and write.key in name
            )
            if is_there and (found := blame.of_stack(write.stack)).source == "plugin":
                return found
        markup = markup_of(blame.source, name) if name else None
        return (
            markup.origin if markup else of_callback(blame, page.action.callback if page else None)
        )

    fields = _fields_on(pages)
    for saved in before.fields:
        words = TOKEN.findall(" ".join(saved.values))
        if (
            not shown & {*words}
            and (same := _field_now(saved, fields))
            and _is_lost(saved, same, is_typed=bool(words))
        ):
            keys = [before.stored.words.get(word, ("", ""))[1] for word in words]
            message = (
                f"The update loses what was saved as {next(filter(None, keys), saved.name)}: the field "
                f"{saved.control.label[:60] or same.name!r} on the {same.page.action.label} no "
                "longer shows it."
            )
            yield Fault(
                UPDATE_LOSES_DATA, origin("".join(words[:1]), same.page, same.name), message
            )
    for page in pages:
        rows = before.shown.get(page.action.label, set()) & before.stored.words.keys()
        if rows and not rows & shown and page.page.status == 200 and page.is_sound:
            message = f"The {page.action.label} no longer shows what was added before the update."
            yield Fault(UPDATE_LOSES_DATA, origin(min(rows), page), message)
            return
    for table in sorted(
        {t for t, key in before.stored.words.values() if not key} & fresh.columns.keys()
    ):
        words = [word for word, place in before.stored.words.items() if place[0] == table]
        if not now.words.keys() & words:
            message = f"The rows that {table} held before the update are gone."
            yield Fault(UPDATE_LOSES_DATA, origin(words[0], None), message)


def _field_now(saved: Field, fields: Sequence[Field]) -> Field | None:
    """The field of the same name, or else the one with the same label or last key."""
    same_page = [one for one in fields if one.page.action.label == saved.page.action.label]
    alike = [one for one in same_page or fields if one.name == saved.name]
    alike += [one for one in same_page or fields if one.control.label == saved.control.label != ""]
    alike += [one for one in same_page if key_of(one.name) == key_of(saved.name)]
    return next(iter(alike), None)


def _is_lost(saved: Field, now: Field, *, is_typed: bool) -> bool:
    if is_typed:
        return now.control.kind in (saved.control.kind, "text", "textarea")
    # With another label or other choices, the value may have been converted.
    options = {option for control in now.form.fields[now.name] for option in control.options}
    is_same_field = (now.control.kind, now.control.label) == (
        saved.control.kind,
        saved.control.label,
    )
    return (
        is_same_field and (not options or options >= {*saved.values}) and now.values != saved.values
    )


def lacking_columns(blame: Blame, now: Stored, fresh: Stored) -> Iterator[Fault]:
    for table, columns in fresh.columns.items():
        has = {column.lower() for column in now.columns.get(table, ())}
        if not (lacking := [column for column in columns if column.lower() not in has]):
            continue
        what = f"the column {', '.join(lacking)} of {table}" if has else f"the table {table}"
        message = f"A fresh install has {what}, and a site that was updated does not."
        origin = first_origin(_creating(blame.source, table, lacking))
        fault = Fault(UPDATE_LACKS_COLUMN, origin or blame.main_file, message, subject=table)
        if all(name.isidentifier() for name in (table, lacking[0])):
            query = f"wp db query 'SELECT t.{lacking[0]} FROM {{table_prefix}}{table} t'"
            fault.reproduce = to_scenarios(
                (Action(f"The updated site has {what}", "other", "update", command(query)),)
            )
        yield fault


def _creating(source: PluginSource, table: str, columns: Sequence[str]) -> list[Spot]:
    statements = [
        Spot(file, tree.statement_of(node))
        for words in ("CREATE TABLE", "create table")
        for file, node in source.nodes_holding(words)
    ]
    found = [spot for spot in statements if columns[0] in tree.text(spot.node)]
    return sorted(found, key=lambda spot: table not in tree.text(spot.node))
