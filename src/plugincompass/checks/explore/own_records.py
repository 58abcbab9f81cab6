"""The rows and posts that a journey made, so that their ids can be used."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.explore.values import Values
from plugincompass.checks.forms.request_texts import texts_of_request
from plugincompass.checks.forms.sample_values import words_of
from plugincompass.checks.inventory import Survey
from plugincompass.checks.site.writes import values_in
from plugincompass.source.dependence import Trust

_NO_RECORDS = ("options", "posts", "users", "comments", "terms", "term_taxonomy")
_IMAGES = {"attachment", "image", "media"}


@dataclass(frozen=True)
class OwnRecord:
    # Its table, or its post type.
    kind: str
    id: int
    is_post: bool


def record_made_by(trace: Trace, survey: Survey) -> OwnRecord | None:
    """Any further rows are its parts, such as a poll's answers."""
    for write in (write for write in trace.writes if write.id):
        named = (kind.name for kind in survey.front.post_types if f"'{kind.name}'" in write.query)
        if write.table == "posts" and (kind := next(named, None)):
            return OwnRecord(kind, write.id, is_post=True)
        if write in trace.own_writes and not write.table.endswith(("meta", *_NO_RECORDS)):
            return OwnRecord(write.table, write.id, is_post=False)
    return None


def records_made(trace: Trace, survey: Survey) -> tuple[OwnRecord, ...]:
    """Two of each kind. Those that were stored with most else come first."""
    found: dict[str, list[OwnRecord]] = {}
    for one in sorted(trace.history, key=lambda one: (-len(one.writes), len(one.journey))):
        if record := record_made_by(one, survey):
            found.setdefault(record.kind, []).append(record)
    return tuple(record for same in found.values() for record in same[:2])


def image_made(trace: Trace) -> int:
    """The id of the last one that the journey uploaded, or 0."""
    added = (w for one in trace.history for w in one.writes if w.table == "posts" and w.id)
    return next((write.id for write in added if "'attachment'" in write.query), 0)


def member_made(trace: Trace, survey: Survey) -> str:
    """The first login that the plugin made. It may keep a new account from logging in."""
    if survey.hooked("authenticate|wp_authenticate_user"):
        return ""
    for one in [*trace.history][::-1]:
        # Any other login may have a random part, and so be another on each site.
        sent = {text.lower() for text in texts_of_request(one.action.scenario).values()}
        sent |= {text.partition("@")[0] for text in sent}
        for write in (write for write in one.own_writes if write.table == "users" and write.id):
            if (login := values_in(write.query).get("user_login", "")).lower() in sent - {""}:
                return login
    return ""


def named_by(records: Sequence[OwnRecord], *names: str) -> OwnRecord | None:
    """The one whose kind ends in a word of these names, trying each name in turn."""
    for name in names:
        words = {word.removesuffix("s") for word in words_of(name)}
        for record in records:
            if words_of(record.kind)[-1:] and words_of(record.kind)[-1].removesuffix("s") in words:
                return record
    return None


def with_own_ids(
    values: Values, records: Sequence[OwnRecord], subject: str, image: int = 0
) -> Values:
    """In place of each id that we could only guess. `subject` is the route or the action.

    Where no record bears its name, the image and one record of each kind are tried in turn.
    """
    posts = [record for record in records if record.is_post]
    changed = dict(values)
    for name, value in values.items():
        record = named_by(records, name, subject) or (
            posts[0] if posts and len({one.kind for one in records}) == 1 else None
        )
        is_id = str(value.sent) == "1" and (value.trust is Trust.GUESSED or "id" in words_of(name))
        if is_id:
            of_each_kind = {one.kind: one.id for one in records[::-1]}.values()
            ids = [record.id] if record else [1, *filter(None, [image]), *of_each_kind]
            ids = [image, *ids] if image and _IMAGES.intersection(words_of(name)) else ids
            first, *others = map(type(value.sent), dict.fromkeys(ids))
            changed[name] = replace(value, sent=first, others=(*value.others, *others))
    return changed
