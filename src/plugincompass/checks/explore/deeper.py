"""The states that are worth exploring again: with the plugin's records, and with its settings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from plugincompass.checks.actions.action import Action, Basis, Journey, joined, legs_of
from plugincompass.checks.explore.forms import LINKING, Refill, refilled
from plugincompass.checks.explore.own_records import record_made_by
from plugincompass.checks.explore.routes import capturing_id
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.forms.filling import Style
from plugincompass.checks.forms.request_texts import texts_of_request
from plugincompass.checks.rules.saved_values import Reopening
from plugincompass.checks.rules.second_use_failed import Again
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS
from plugincompass.findings import types
from plugincompass.findings.records import Deactivated
from plugincompass.source.dependence import Trust


def _has_added(visit: Visit) -> bool:
    """It stored something, and took nothing away."""
    trace = visit.trace
    removes = any(
        write.verb == "drop"
        or (write.verb == "delete" and not write.table.endswith("meta") and not write.key)
        for write in trace.writes
    )
    is_accepted = trace.is_sound and trace.page.status < 400 and not trace.records.of(Deactivated)
    is_plain = not visit.action.change or isinstance(visit.action.change, Again)
    # Beside "Save draft" a form may have "Publish".
    is_plain |= visit.action.change == Refill("button") and any(
        (write.verb, write.table) == ("insert", "posts") for write in trace.own_writes
    )
    return bool(trace.writes and is_accepted and is_plain and not removes)


def _is_setting(visit: Visit) -> bool:
    action = visit.action
    is_admins = bool(action.kind == "form" or action.exchange) and action.user == ADMINISTRATOR
    writes = visit.trace.own_writes or visit.trace.writes
    return is_admins and all(write.table in ("options", "sitemeta") for write in writes)


def saving_settings(site: SiteMap) -> list[Visit]:
    """Not those after which the administrator is shut out."""
    reopened = {
        change.saving.key
        for visit in site.visits
        if isinstance(change := visit.action.change, Reopening)
        and visit.trace.is_sound
        and visit.trace.page.status == 200
        and not visit.trace.page.is_login
    }
    saves = (v for v in site.visits if v.state.is_fresh and _has_added(v) and _is_setting(v))
    # What a form without fields does to the options may well be a reset.
    return [v for v in saves if v.action.key in reopened and has_entries(v.action)]


def has_entries(action: Action) -> bool:
    """A script's request says more than its action, or else it is a mere command."""
    if not action.exchange:
        return bool(action.scenario.get("fields"))
    return bool(
        action.scenario.get("json") or texts_of_request(action.scenario).keys() - {"action"}
    )


def making_records(site: SiteMap) -> list[Visit]:
    """The first visit of each form or call that made one. Posts that we only added come last."""
    found: dict[tuple[str, str, bool], Visit] = {}
    for visit in filter(is_record, site.visits):
        action = visit.action
        found.setdefault((action.label, action.user, bool(action.change)), visit)
    filled = {write.table for visit in found.values() for write in visit.trace.writes}
    for visit in filter(_is_cores_action, site.visits):
        tables = {write.table for write in visit.trace.own_writes if write.verb == "insert"}
        if tables - filled - {"options"}:
            filled |= tables
            found[visit.action.label, visit.action.user, False] = visit
    # Where nothing that is offered fills a table, a call with values of ours has to do.
    for visit in filter(_is_guessed_record, site.visits):
        record = record_made_by(visit.trace, visit.state.survey)
        if record and not record.is_post and record.kind not in filled:
            filled.add(record.kind)
            found[visit.action.label, visit.action.user, False] = visit
    return sorted(found.values(), key=lambda visit: visit.action.kind == "other")


def _is_cores_action(visit: Visit) -> bool:
    """Such as a login or a comment, of which a plugin may keep a log."""
    action = visit.action
    is_cores = action.check in ("user-actions", "post-saving") and not action.continues
    is_adding = action.basis is Basis.DECLARED and action.scenario.get("method") != "DELETE"
    return is_cores and is_adding and visit.state.is_fresh and _has_added(visit)


def _is_guessed_record(visit: Visit) -> bool:
    action = visit.action
    is_call = action.check == "handlers" and action.user == ADMINISTRATOR and not action.doubt
    return is_call and visit.state.is_fresh and _has_added(visit) and not visit.trace.faults


def is_record(visit: Visit) -> bool:
    action, writes = visit.action, visit.trace.writes
    is_new_row = any(write.verb in ("insert", "create") for write in writes)
    if action.check in ("checkout", "orders", "store-settings") or action.doubt:
        return False
    if not (_has_added(visit) and (visit.state.is_fresh or is_new_row)):
        return False
    if action.kind == "form" or action.exchange:
        makes_table = any(write.verb == "create" for write in writes)
        return not _is_setting(visit) and (has_entries(action) or makes_table)
    if action.kind == "other":
        kinds = (one for one in visit.state.survey.front.post_types if one.has_screen)
        return any(action.label == f"adding a {kind.name}" for kind in kinds)
    is_sure = bool(action.trust) and not _has_guesses(action)
    is_sent = action.kind == "call" and action.scenario.get("method") == "POST"
    lacked_input = any(f.type in (types.PHP_WARNING, types.PHP_NOTICE) for f in visit.trace.faults)
    return is_sent and bool(is_sure or capturing_id(visit)) and not lacked_input


def _has_guesses(action: Action) -> bool:
    return Trust.GUESSED in (action.trust or {}).values()


def chained(visits: Iterable[Visit]) -> Journey:
    """One journey that does what all of them did."""
    legs: dict[tuple[str, ...], Journey] = {}
    for visit in visits:
        *before, last = visit.way
        last = capturing_id(visit) or last
        last = replace(last, basis=Basis.GUESSED) if _has_guesses(last) else last
        for leg in legs_of((*before, last)):
            legs.setdefault(tuple(action.key for action in leg), leg)
    # A script's second request comes with its first.
    begun = {key[:end] for key, leg in legs.items() if leg[-1].exchange for end in range(len(key))}
    return joined(leg for key, leg in legs.items() if not (leg[-1].exchange and key in begun))


def with_linked_records(site: SiteMap) -> State | None:
    """After the forms in which a record was chosen. Its id holds only in the state that had it."""
    saves = [v for v in site.visits if v.action.detail == LINKING and _has_added(v)]
    if not saves:
        return None
    state = saves[0].state
    journey = state.then(*chained(visit for visit in saves if visit.state is state))
    return State(journey, state.survey, " once records are linked")


def sparser_entries(site: SiteMap) -> Iterator[tuple[str, list[Journey]]]:
    """The forms that were sent with less than all, by how."""
    for style, when in (
        ("off", " with its boxes unticked"),
        ("least", " with only what is required"),
        ("edge", " with values at their limits"),
    ):
        sent = (v for v in site.visits if v.state.is_fresh and v.action.change == Refill(style))
        yield when, [v.journey for v in sent if style != "least" or not _is_setting(v)]


def other_choices(settings: Sequence[Visit], choice: int) -> list[Journey]:
    others = ((v, refilled(v, Style(choice=choice), "choice")) for v in settings if v.action.form)
    return [(*visit.journey[:-1], other) for visit, other in others if other]


def pages_showing(saved: Sequence[Visit], site: SiteMap) -> tuple[Journey, ...]:
    """Settings show on a post and in the plugin's content. Records show on its admin pages too."""
    has_records = not all(map(_is_setting, saved))
    return tuple(
        visit.way
        for visit in site.pages()
        if visit.state.is_fresh
        and not visit.action.detail
        and (
            (visit.action.user == ANONYMOUS and visit.action.kind in ("content", "own page"))
            or (visit.action.user == ANONYMOUS and visit.trace.url == "/hello-world/")
            or (has_records and visit.action.kind == "own page" and visit.action.check != "roles")
        )
    )
