"""A form or a script's request is sent again with what its sender would know.

That is the code which the step before it mailed, or the name and password of a member.
"""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace

from plugincompass.checks.actions.action import Action, Journey, command
from plugincompass.checks.explore.forms import Refill
from plugincompass.checks.explore.plans import follow_up
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.request_texts import texts_of_request, with_texts
from plugincompass.checks.forms.sample_values import TOKEN, sample_of
from plugincompass.checks.rules.locating import that_ran
from plugincompass.checks.site.request import ANONYMOUS
from plugincompass.findings.records import Mail

# Not a part of a colour, a date, an amount or an address. The commonest lengths come first.
_CODES = [rf"(?<![\w#:/.,=-])\d{{{length}}}(?![\w:/;-]|[.,]\d)" for length in (6, 8, 7, 5, 4)]
_MOST_FIELDS = 2
_LOOKS_FOR_A_USER = ("wp_signon", "wp_authenticate", "get_user_by", "retrieve_password")
_PASSWORD = sample_of("password", "")
_MEMBER, _ADDRESS = "audit-member", "audit-member@example.com"
_ADDING = ["wp", "user", "create", _MEMBER, _ADDRESS, f"--user_pass={_PASSWORD}"]


def _is_sent_as_offered(visit: Visit) -> bool:
    action = visit.action
    is_sent = bool(action.form or action.exchange) and visit.trace.is_sound
    return is_sent and not (action.change or action.doubt) and visit.state.pages is None


def _knowing(action: Action, texts: Mapping[str, str], detail: str) -> Action:
    others = tuple(with_texts(other, texts) for other in action.alternatives)
    written = with_texts(action.scenario, texts)
    return replace(
        action, scenario=written, alternatives=others, change=Refill("secret"), detail=detail
    )


@follow_up
def code_from_mail(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    action, before = visit.action, visit.trace.previous
    if not (before and action.continues and _is_sent_as_offered(visit)):
        return
    mails = before.records.of(Mail)
    pattern = next((one for one in _CODES if any(re.search(one, m.text) for m in mails)), None)
    asked_before = texts_of_request(before.action.scenario)
    fields = [name for name in texts_of_request(action.scenario) if name not in asked_before]
    if pattern and len(fields) <= _MOST_FIELDS and site.is_new("mailed code", action.name):
        takes = {**action.takes, "mailed_code": {"from": "mail", "regex": pattern}}
        for name in fields:
            entering = _knowing(action, {name: "{mailed_code}"}, f" with the mailed code as {name}")
            yield (*visit.journey[:-1], replace(entering, takes=takes))


@follow_up
def as_known_member(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """For a login, or for a request to reset a password."""
    action = visit.action
    if action.user != ANONYMOUS or not _is_sent_as_offered(visit):
        return
    typed = {n: text for n, text in texts_of_request(action.scenario).items() if TOKEN.search(text)}
    if len(typed) != 1 or not that_ran(visit.trace, site.source.calls(*_LOOKS_FOR_A_USER)):
        return
    if site.is_new("known member", action.label):
        names = {name: _ADDRESS if "@" in text else _MEMBER for name, text in typed.items()}
        adding = Action("adding a member", "other", action.check, command(shlex.join(_ADDING)))
        entering = _knowing(action, names, " with a member's name")
        yield visit.state.then(adding, *visit.way[:-1], entering)
