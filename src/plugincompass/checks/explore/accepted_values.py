"""A form that stored nothing is corrected to what its handler asks for, as a person would do."""

from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import Basis, Journey
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.explore.needed_values import branches_taken, field_for, text_for
from plugincompass.checks.explore.plans import follow_up
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.request_texts import texts_of_request, with_texts
from plugincompass.findings.records import Mail
from plugincompass.source.steering import Want, ways_around

_CORRECTED = ", corrected"
_MOST_CORRECTIONS = 4
_TYPED = ("text", "textarea", "tel", "password", "number")
# With one of these, the browser has a say in what can be entered.
_LIMITS = {"pattern", "maxlength", "min", "max", "step"}


@follow_up
def accepted_values(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    action, trace = visit.action, visit.trace
    is_refused = trace.is_sound and not trace.writes and not trace.records.of(Mail)
    if not (is_refused and trace.request.method == "POST" and (action.form or action.exchange)):
        return
    if action.change or sum(_CORRECTED in one.detail for one in visit.lineage) >= _MOST_CORRECTIONS:
        return
    typed = _typed_in(trace)
    texts, has_pattern = dict(typed), False
    earlier = trace.previous.blocks if trace.previous else set()
    for id, opener in branches_taken(trace) if typed else ():
        for need in () if id in earlier else (n for way in ways_around(opener) for n in way):
            name = field_for(need, typed)
            if name and need.want in (Want.LENGTH, Want.MATCH, Want.EXACTLY):
                texts[name] = _corrected(texts[name], typed[name], text_for(need, typed[name]))
                has_pattern |= need.want is Want.MATCH
    if changed := {name: text for name, text in texts.items() if text != typed[name]}:
        # A value can have the right form and still make no sense, as a date can.
        basis = Basis.GUESSED if has_pattern else action.basis
        first, *others = (
            with_texts(one, changed) for one in (action.scenario, *action.alternatives)
        )
        again = replace(
            action, scenario=first, alternatives=tuple(others), basis=basis, detail=_CORRECTED
        )
        if site.is_new("corrected", action.label, visit.state, *changed.values()):
            yield (*visit.journey[:-1], again)


def _corrected(known: str, typed: str, needed: str) -> str:
    """The first correction stands, and leaving a field empty is none."""
    return needed if known == typed and needed.strip("0 ") else known


def _typed_in(trace: Trace) -> dict[str, str]:
    action = trace.action
    texts = texts_of_request(action.scenario)
    if action.exchange:
        return {name: text for name, text in texts.items() if text in action.exchange.typed}
    fields = action.form.form.fields if action.form else {}
    return {
        name: text
        for name, text in texts.items()
        if name in fields and fields[name][0].kind in _TYPED
        if _LIMITS.isdisjoint(fields[name][0].attributes)
    }
