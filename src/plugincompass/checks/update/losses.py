"""Settings and rows that the site had before the update, and no longer shows."""

from collections.abc import Iterator, Sequence

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.forms.parsing import Form
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.update.state import SavedField, Stored, Update
from plugincompass.checks.usage.handling_code import key_of, markup_of
from plugincompass.checks.usage.screens import View
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Write

UPDATE_LOSES_DATA = FindingType(
    "update_loses_data",
    "compatibility",
    "error",
    "A setting or a row that was saved with the previous release is gone after the update.",
    "Carry the old data over when the stored version differs, and write defaults only where "
    "nothing is stored.",
)


def lost_values(
    session: AuditSession, update: Update, views: Sequence[View], now: Stored, fresh: Stored
) -> Iterator[Fault]:
    """A value that shows anywhere was migrated. One whose field is gone was retired."""
    shown = {word for view in views for word in TOKEN.findall(view.page.text.lower())}
    writes = [*update.writes, *(w for view in views for w in view.page.all_records.of(Write))]

    def origin(word: str, view: View | None, name: str = "") -> Origin:
        place = update.stored.words.get(word)
        for write in writes if word not in now.words else ():
            is_there = (write.table, write.key) == place or (
                not place and write.key in name and write.key
            )
            if is_there and (found := session.blame.of_stack(write.stack)).source == "plugin":
                return found
        if markup := name and markup_of(session.source, name):
            return markup.origin
        callback = view.screen.callback if view else None
        return (
            session.blame.of_callback(callback)
            if callback and callback.own
            else session.blame.main_file
        )

    for saved in update.fields:
        words = TOKEN.findall(" ".join(saved.values))
        if not shown & {*words} and (found := _field_now(saved, views)):
            view, name, form = found
            if _is_lost(saved, name, form, is_typed=bool(words)):
                keys = [update.stored.words.get(word, ("", ""))[1] for word in words]
                label, key = saved.control.label[:60], next(filter(None, keys), saved.control.name)
                message = (
                    f"The update loses what was saved as {key}: the field {label or name!r} on "
                    f"the {view.screen.name} no longer shows it."
                )
                yield Fault(UPDATE_LOSES_DATA, origin("".join(words[:1]), view, name), message)
    in_fields = set(TOKEN.findall(" ".join(v for saved in update.fields for v in saved.values)))
    for view in views:
        rows = (update.shown.get(view.screen.name, set()) & update.stored.words.keys()) - in_fields
        if (
            rows
            and not rows & shown
            and view.page.status == 200
            and not view.page.records.has_crash
        ):
            message = f"The {view.screen.name} no longer shows what was added before the update."
            yield Fault(UPDATE_LOSES_DATA, origin(min(rows), view), message)
            return
    for table in {
        table for table, key in update.stored.words.values() if not key
    } & fresh.columns.keys():
        words = [word for word, place in update.stored.words.items() if place[0] == table]
        if not now.words.keys() & words:
            message = f"The rows that {table} held before the update are gone."
            yield Fault(UPDATE_LOSES_DATA, origin(words[0], None), message)


def _field_now(saved: SavedField, views: Sequence[View]) -> tuple[View, str, Form] | None:
    """The field of the same name, or else the one with the same label or last key."""
    before = saved.control
    fields = [(view, name, own.form) for view in views for own in view.forms for name in own.names]
    fields = [field for field in fields if field[0].screen.is_admin]
    same_screen = [field for field in fields if field[0].screen.name == saved.screen]
    return next(
        iter(
            [field for field in same_screen or fields if field[1] == before.name]
            or [
                f for f in same_screen or fields if f[2].fields[f[1]][0].label == before.label != ""
            ]
            or [field for field in same_screen if key_of(field[1]) == key_of(before.name)]
        ),
        None,
    )


def _is_lost(saved: SavedField, name: str, form: Form, *, is_typed: bool) -> bool:
    before, controls = saved.control, form.fields[name]
    if controls[0].kind != before.kind and not (
        is_typed and controls[0].kind in ("text", "textarea")
    ):
        return False
    if is_typed:
        return True
    # With another label or other choices, the value may have been converted.
    options = {option for control in controls for option in control.options}
    is_same_field = controls[0].label == before.label and (
        not options or options >= {*saved.values}
    )
    return is_same_field and form.shown(name) != saved.values
