"""The plugin's pages in a browser.

One visit uses every control, and nothing judges it. What its scripts sent is then sent again without
the browser, and what looked wrong is done again with the fewest clicks. The rules judge those.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from plugincompass.checks.actions.action import (
    ITS_ADDRESS,
    Action,
    Basis,
    Change,
    Journey,
    as_user,
    joined,
    key_of_journey,
    legs_of,
    scenario,
)
from plugincompass.checks.actions.browsing import Exchange, Use
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.explore.links import is_own_page
from plugincompass.checks.explore.plans import Plan, Steps
from plugincompass.checks.explore.script_requests import (
    CHECK,
    handler_of,
    in_a_row,
    other_entries,
    without_browser,
)
from plugincompass.checks.explore.scripted_pages import is_block_editor, is_worth_a_browser
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.parsing import forms_in
from plugincompass.checks.forms.request_texts import as_data
from plugincompass.checks.forms.sample_files import is_picture
from plugincompass.checks.registry import check
from plugincompass.checks.rules.script_failed import failures_in
from plugincompass.checks.site.request import ANONYMOUS, Page, ScenarioData
from plugincompass.checks.site.writes import lasting_writes
from plugincompass.findings.finding_set import identity
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import AjaxHandlers, Fatal, Hang, SqlError

_MOST_REPEATS = 4
# Long enough for a short timer, or the end of an animation.
LAST_WAIT = {"action": "wait", "timeout": 500}
_SHOW_META_BOXES = {
    "action": "evaluate",
    "value": "const { set } = wp.data.dispatch('core/preferences');"
    " set('core/edit-post', 'welcomeGuide', false); set('core/edit-post', 'metaBoxesMainIsOpen', true)",
}


@dataclass(frozen=True)
class Exploring(Change):
    is_ordinary = False


@dataclass(frozen=True)
class Repeating(Change):
    """What looked wrong is done again. The shortest way to it may not be open."""


@check(CHECK, "crash", needs=("browser",), reads_pages=True)
def scripts(visit: Visit, site: SiteMap) -> Iterator[Plan]:
    """Fills in and clicks the plugin's own controls in a browser, on the pages that load its
    scripts. It judges what they throw and what they send."""
    if visit.action.explores:
        yield from _after_exploring(visit, site)
    elif (
        not site.has_hung
        and is_worth_a_browser(visit, site)
        and (page := _as_inserted(visit, site))
    ):
        yield (*page, exploring(visit))


def _as_inserted(visit: Visit, site: SiteMap) -> Journey | None:
    """The editor adds markup and attributes to a block, on which its scripts may rely."""
    action = visit.action
    block = next(
        (b for b in visit.state.survey.front.blocks if action.label == f"block {b.name}"), None
    )
    if not (block and block.has_script and action.kind == "content"):
        return visit.journey
    if markup := site.inserted_blocks.get(block.name):
        return (*visit.journey[:-1], action.with_keys(shortcode=markup))
    site.skip(f"the scripts of the block {block.name}", "the editor did not insert it")
    return None


def exploring(page: Visit) -> Action:
    """What opens in a browser the page that this visit opened, and uses all that is there."""
    start, is_made = page.action, page.action.kind == "content"
    url = "{page}" if is_made else start.scenario["url"]
    first = [_SHOW_META_BOXES] if is_block_editor(page) else None
    return Action(
        f"{start.label} in a browser",
        "browser",
        CHECK,
        scenario("visual", start.user, url=url, actions=first),
        Basis.OFFERED,
        start.callback,
        continues=True,
        takes=ITS_ADDRESS if is_made else {},
        explores=True,
        change=Exploring(),
        may_add_fields=not is_own_page(page),
    )


def _after_exploring(visit: Visit, site: SiteMap) -> Iterator[Plan]:
    trace, survey, page = visit.trace, visit.state.survey, visit.journey[:-1]
    if (browsing := trace.output.browsing) and browsing.cut_short:
        site.skip(
            f"further controls of the {visit.action.label}", browsing.cut_short, is_untried=True
        )
    if "actions" not in visit.action.scenario:
        site.is_new("scripted", visit.leg[0].label)
    if visit.action.user == ANONYMOUS and any(map(_is_for_members, trace.uses)):
        *before, leg = legs_of(visit.journey)
        if site.is_new("as a member", leg[0].label, visit.state):
            yield joined([*before, as_user(leg, "subscriber")])
    yield from _with_added_fields(visit, site)
    stored, repeats = list[Action | None](), 0
    for number, use in enumerate(trace.uses):
        signs = _signs_in(use, trace)
        for fault in (fault for fault in use.exceptions if not fault.is_plugins):
            site.report_fault(replace(fault, step=f"Audit: {visit.action.name}"), visit.journey)
        for exchange in use.exchanges:
            has_stored = bool(lasting_writes(exchange.page.records))
            if exchange.subject == "query-attachments":
                site.is_new("asks", visit.leg[0].label)
            if not (handler_of(exchange, survey) or (exchange.sender and has_stored)):
                continue
            does = "stores" if has_stored else "asks" if use.actions else "fetches"
            site.is_new(does, visit.leg[0].label)
            # It may need what the requests before it stored.
            call = without_browser(exchange, trace, survey) if all(stored) else None
            if call and site.is_new(
                "request", visit.state, call.name, has_stored, _shape(exchange)
            ):
                yield (*page, *in_a_row([*filter(None, stored), call]))
            elif not call and exchange.page.records.of(Fatal, Hang, SqlError):
                signs.add(exchange.subject)
            stored += [call] * has_stored
        if use.let_through:
            yield from _sent_by_the_browser(use, visit, site)
        new = {sign for sign in signs if site.is_new("in the browser", sign)}
        if new and (repeats := repeats + 1) <= _MOST_REPEATS:
            yield _repeating(visit, number, new, site)
        elif new:
            reason = f"over the limit of {_MOST_REPEATS} to repeat"
            site.skip(f"further faults on the {visit.action.label}", reason, is_untried=True)


def _with_added_fields(explored: Visit, site: SiteMap) -> Iterator[Journey]:
    """One of WordPress's forms, such as a post's, with the rows that the plugin's scripts add to it."""
    trace, page = explored.trace, key_of_journey(explored.journey[:-1])
    given = {c.name for form in forms_in(trace.start.text, trace.start.url) for c in form.controls}
    added = [pair for use in trace.uses for pair in use.entered if pair[0] not in {"", *given}]
    for sent in site.visits if added else ():
        action = sent.action
        is_cores = action.form and action.form.added and not action.change
        if is_cores and sent.trace.writes and key_of_journey(sent.journey[:-1]) == page:
            label, rows = f"{action.label}, with added rows", {"data": as_data(added)}
            others = other_entries(action.scenario | rows)
            if site.is_new("added rows", label):
                with_rows = replace(action.with_keys(**rows), label=label, alternatives=others)
                yield (*sent.journey[:-1], with_rows)
            return


def _is_for_members(use: Use) -> bool:
    """Whether a visitor's request was turned away that a member's might not be."""
    for page in (exchange.page for exchange in use.exchanges):
        handlers = page.records.of(AjaxHandlers)
        if page.status == 401 or any(one.users and not one.visitors for one in handlers):
            return True
    return False


def _shape(exchange: Exchange) -> frozenset[str]:
    """The same however many rows it sends."""
    return frozenset(re.sub(r"\d+", "", name) for name in exchange.sent)


def _signs_in(use: Use, trace: Trace) -> set[object]:
    """One for each thing that a rule would suspect."""
    faults = (*use.exceptions, *(fault for fault, _ in failures_in(use, trace)))
    return {identity(fault) for fault in faults if fault.is_plugins} | {*use.outside_folder}


def _repeating(explored: Visit, number: int, signs: set[object], site: SiteMap) -> Steps:
    for journey in ways_to(explored, number, Repeating()):
        again = (yield journey).trace
        if any(signs & _signs_in(use, again) for use in again.uses) or again.records.has_crash:
            return
    # It was seen once, so a pass must not say that all was checked.
    what = f"{explored.trace.uses[number].label or 'a script'!r} on the {explored.action.label}"
    site.skip(what, "it went wrong, but not when it was done again", is_untried=True)


def ways_to(explored: Visit, number: int, change: Change) -> Iterator[Journey]:
    """Those that end with that use of the page, the shortest first."""
    uses = explored.trace.uses[: number + 1]
    use, shortest = uses[-1], _leading_to(uses)
    # A person would be on another page after one that leaves it.
    whole = [one for one in uses if one is use or not one.leaves_page]
    for way in (shortest, whole) if len(shortest) < len(whole) else (whole,):
        actions: list[ScenarioData] = [action for one in way for action in one.actions]
        action = explored.action.with_keys(actions=[*actions, LAST_WAIT][-200:])
        files = (one["file"]["name"] for one in actions if one["action"] == "upload")
        yield (
            *explored.journey[:-1],
            replace(
                action,
                doubt=action.doubt if all(map(is_picture, files)) else Doubt.GUESSED_INPUT,
                explores=False,
                change=change,
                detail=f", using {use.label!r}" * bool(use.label),
                alternatives=() if use.exceptions else other_entries(action.scenario),
            ),
        )


def clicks_before(sent: Visit) -> list[ScenarioData]:
    """For a script's request: those that brought up the control which sent it, such as a tab's."""
    uses, exchange = sent.origin.trace.uses if sent.origin else [], sent.action.exchange
    for number, use in enumerate(uses):
        if any(one is exchange for one in use.exchanges):
            way = _leading_to(uses[: number + 1])
            return [action for one in way if one.label and one is not use for action in one.actions]
    return []


def _leading_to(uses: list[Use]) -> list[Use]:
    """The last use, the clicks that brought its control up, and what was filled in after each."""
    groups: list[list[Use]] = [[]]
    for use in uses:
        groups += [[]] if use.label else []
        groups[-1].append(use)
    needed, at = {0}, len(groups) - 1
    while at not in needed:
        needed.add(at)
        at = groups[at][0].shown_by
    return [use for at in sorted(needed) for use in groups[at]]


def _sent_by_the_browser(use: Use, explored: Visit, site: SiteMap) -> Iterator[Journey]:
    """A form that no script took over is sent as the page gave it, or else as the scripts made it."""
    request, trace, page = use.let_through, explored.trace, explored.journey[:-1]
    assert request
    for form in forms_in(trace.start.text, trace.start.url):
        names = {control.name for control in form.controls}
        hidden = {(c.name, c.values[0]) for c in form.controls if c.kind == "hidden" and c.name}
        is_same = names >= dict(request.fields).keys() and hidden <= {*request.fields}
        if is_same and request.fields and urlsplit(form.action).path == urlsplit(request.url).path:
            for visit in [v for v in site.visits if v.action.form and v.action.form.form == form]:
                is_doubted = visit.action.doubt is Doubt.SCRIPT_OWNS_IT and not visit.action.change
                if is_doubted and site.is_new("let through", visit.action.name):
                    yield (*visit.journey[:-1], replace(visit.action, doubt=None))
            return
    is_cores = urlsplit(request.url).path.endswith(("/post.php", "/edit-tags.php", "/profile.php"))
    if request.method == "POST" and not is_cores:
        exchange = Exchange(request, Page(request.url))
        call = without_browser(exchange, trace, explored.state.survey)
        label = f"form {use.label!r} on the {explored.action.label}"
        if call and site.is_new("let through", label, explored.action.user):
            yield (*page, replace(call, label=label))
