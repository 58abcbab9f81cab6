"""A request that changes what is kept for a higher role, sent by a lower one or without its nonce.

Its first control is a request that asks for nothing: a guard is missing only if the forged request
wrote more than that. The others ask whether the role is offered the same, and whether a second
request replaces what the first stored, as it does a setting, or adds to it, as it does a sign-up.
"""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, urlencode, urlsplit

from plugincompass.checks.actions.action import (
    ANY_ANSWER,
    Change,
    as_user,
    joined,
    legs_of,
    scenario,
)
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.forms.sample_values import TOKEN, sample_of, token_for
from plugincompass.checks.rules.locating import handler_line
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, last_changed, rule
from plugincompass.checks.site.request import ANONYMOUS, EMPTY_AJAX
from plugincompass.checks.site.writes import Target, target_of, values_in
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import Write

NONCE_MISSING = FindingType(
    "nonce_missing",
    "security",
    "error",
    "A request changes what only an administrator may change, without a valid nonce. Any other "
    "site can make the administrator's browser send it. It is a note if little is at stake.",
    "Print a nonce with wp_nonce_field() or wp_nonce_url(), and call check_admin_referer() or "
    "check_ajax_referer() before anything is changed. Refuse a request that has none, too.",
)
CAPABILITY_MISSING = FindingType(
    "capability_missing",
    "security",
    "error",
    "A visitor or a lower role can change what the plugin keeps for a higher role. It is a note "
    "if the write may be meant to be public.",
    "Call current_user_can() with the capability that this needs, in the handler or in the "
    "route's permission_callback. A nonce is no permission.",
)
# Our words, and our number where it is a whole value.
_MADE_UP = re.compile(rf"{TOKEN.pattern}|(?<=['\"\s]){sample_of('number', '')}(?=\\?['\",}}])")
_BY_ID = re.compile(r"\bWHERE\s+`?\w*id`?\s*(=|IN)\s*\(?'?\d+'?\)?\s*(LIMIT 1)?$", re.I)
_OWNER_COLUMNS = ("user_id", "author_id", "owner_id", "created_by")
_OF_THE_ADMINISTRATOR = re.compile(r"`?(user_id|ID)`? = '?1\b|\(`user_id`,[^)]*\) VALUES \('?1\b")


@dataclass(frozen=True)
class Forgery(Change):
    is_ordinary = False
    original: Trace
    # "no" or "a wrong" where the same user sends it with such a nonce. Empty for a lower role.
    nonce: str
    # What the plugin's other requests let only a higher role write, and its registered settings.
    reserved: Collection[Target] = ()
    # Whether only pages of wp-admin make the request, and whether the plugin opens it to visitors.
    is_for_admin: bool = False
    is_for_visitors: bool = False


@rule(Forgery)
def guard_missing(trace: Trace) -> Iterator[Suspicion]:
    forgery, user = trace.action.change, trace.action.user
    assert isinstance(forgery, Forgery)
    if forgery.nonce and any(check.is_valid for check in trace.nonce_checks):
        return
    if not (writes := _same_writes(trace, forgery.original)):
        return
    privileged = next((write for write in writes if _is_privileged(write, trace, forgery)), None)
    if not privileged and all(write.table == "usermeta" for write in writes):
        return
    write, label = privileged or writes[0], forgery.original.action.label
    changed = f"the option {write.key}" if write.table == "options" else f"the table {write.table}"
    if forgery.nonce:
        kind, message = (
            NONCE_MISSING,
            f"With {forgery.nonce} nonce, the {label} still changes {changed}",
        )
        message += f", so another site can make a logged-in {user} do that."
    else:
        who = {ANONYMOUS: "A visitor", "author": "An author"}.get(user, f"A {user}")
        kind, message = CAPABILITY_MISSING, f"{who} can change {changed} through the {label}."
    fault = Fault(kind, handler_line(trace.blame, write.stack), message)
    fault.doubt = None if privileged else Doubt.MAY_BE_MEANT
    proof = {"assertions": ANY_ANSWER | {"stores": False}}
    yield Suspicion(fault, [*_controls(trace, forgery, write)], proof)


def _typed(trace: Trace) -> set[str]:
    return set(_MADE_UP.findall(json.dumps(trace.action.scenario)))


def _holds(write: Write, words: set[str]) -> bool:
    """Other tables hold small numbers by chance."""
    return not words.isdisjoint(
        (_MADE_UP if write.table == "options" else TOKEN).findall(write.query)
    )


def _other_value(word: re.Match[str]) -> str:
    return str(int(word[0]) + 1) if word[0].isdigit() else token_for(word[0])


def _effect(write: Write) -> tuple[Target, bool]:
    return target_of(write), write.verb == "delete"


def _same_writes(trace: Trace, original: Trace) -> Sequence[Write]:
    """Those that do what the original did, and not only a part, such as the log of a refusal."""
    typed = _typed(trace)
    if any(_holds(write, typed) for write in original.own_writes):
        return [write for write in trace.own_writes if _holds(write, typed)]
    wanted = set(map(_effect, original.own_writes))
    same = [write for write in trace.own_writes if _effect(write) in wanted]
    return same if set(map(_effect, same)) == wanted else []


def _is_privileged(write: Write, trace: Trace, forgery: Forgery) -> bool:
    holds_text, kind = _holds(write, _typed(trace)), forgery.original.action.kind
    is_reserved = target_of(write) in forgery.reserved
    if write.table in ("users", "usermeta"):
        is_about_rights = (
            write.key.endswith(("capabilities", "user_level")) and write.verb == "update"
        )
        is_anothers = not forgery.nonce and _OF_THE_ADMINISTRATOR.search(write.query)
        return bool(is_about_rights or is_anothers)
    if write.table == "options":
        # A flag that a link or call sets, as for a dismissed notice, is no setting.
        has_choices = kind == "form" and bool(forgery.original.action.scenario.get("fields"))
        is_kept = is_reserved or forgery.is_for_admin or not forgery.is_for_visitors
        return (holds_text and is_kept) or has_choices or (write.verb == "delete" and is_reserved)
    if trace.action.user == "author" and not forgery.nonce:
        return False
    # WordPress changes a post that it has just added, which is nobody else's.
    if write.table in ("posts", "postmeta") and any(
        (other.verb, other.table) == ("insert", "posts") and "'revision'" not in other.query
        for other in trace.own_writes
    ):
        return forgery.is_for_admin or bool(forgery.nonce)
    if write.table == "posts":
        return write.verb != "insert" and "SET `comment_count`" not in write.query
    # By its id, and not by an address or a token that only its owner knows.
    is_of_all = write.verb != "insert" and "WHERE" not in write.query.upper()
    is_picked = is_of_all or write.table.endswith("meta") or _BY_ID.search(write.query.strip())
    if forgery.is_for_admin or forgery.nonce:
        return holds_text or bool(write.verb in ("delete", "drop") and is_picked)
    is_kept = is_reserved or _is_administrators_row(write, trace)
    return bool(is_kept and is_picked and (holds_text or write.verb == "delete"))


def _is_administrators_row(write: Write, trace: Trace) -> bool:
    """Whether the journey made that row, with the administrator's id as its owner's."""
    ids = re.findall(r"\d+", write.query.partition("WHERE")[2])
    for made in (one for earlier in trace.history for one in earlier.own_writes):
        if made.table == write.table and made.id and str(made.id) in ids:
            return "1" in map(values_in(made.query).get, _OWNER_COLUMNS)
    return False


def _controls(trace: Trace, forgery: Forgery, write: Write) -> Iterator[Control]:
    original, user, typed = forgery.original, trace.action.user, _typed(trace)
    may_be_offered = not forgery.is_for_admin or "nonce_action" in trace.action.scenario
    if not _holds(write, typed):
        bare = scenario("endpoint", user, url=_asking_nothing(trace))
        yield Control(
            last_changed(trace.journey, scenario=bare),
            disproved_if(lambda control: _effect(write) in map(_effect, control.own_writes)),
        )
    if original.action.kind != "call" and not forgery.nonce:
        *before, leg = legs_of(original.journey)
        offering = joined([*before, as_user(leg, user)])
        yield Control(offering, disproved_if(lambda control: not control.obstacle))
    elif write.table == "options" and _holds(write, typed) and may_be_offered:
        other = _MADE_UP.sub(_other_value, json.dumps(trace.action.scenario))
        again = replace(trace.action, scenario=json.loads(other), continues=False, takes={})
        yield Control((*trace.journey, again), lambda control: _adds(control, write, typed))


def _adds(control: Trace, first: Write, typed: set[str]) -> Doubt | None:
    same = [write for write in control.own_writes if target_of(write) == target_of(first)]
    return None if same and not _holds(same[-1], typed) else Doubt.MAY_BE_MEANT


def _asking_nothing(trace: Trace) -> str:
    """The page that the request went to, or else an ajax call with no action."""
    address = urlsplit(trace.action.scenario.get("url", EMPTY_AJAX.url))
    if address.path.endswith(("admin-ajax.php", "admin-post.php")) or "/wp-json/" in address.path:
        return EMPTY_AJAX.url
    screen = {
        k: v
        for k, v in (*parse_qsl(address.query), *trace.sent)
        if k in ("page", "post_type", "tab")
    }
    return f"{address.path}?{urlencode(screen)}".removesuffix("?")
