"""A form is saved, then something else is, and the form is opened again."""

import re
from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import ANY_ANSWER, Action, Journey, legs_of, scenario
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.explore.deeper import has_entries
from plugincompass.checks.explore.forms import Refill
from plugincompass.checks.explore.plans import variation
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.rules.saved_values import (
    Reopening,
    SavingElsewhere,
    kept_values,
    trace_of,
)
from plugincompass.checks.site.request import ADMINISTRATOR
from plugincompass.checks.variations.read_back import reopened

_CORE_REST_BASES = {"post": "posts", "page": "pages"}


@variation
def other_saves(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    if not (saving := _saving_before(visit)) or not (kept := kept_values(saving, visit.trace)):
        return
    is_post = saving.output.form and saving.output.form.hidden("action") == "editpost"
    for leg in _of_a_post(saving, visit) if is_post else _other_tab(saving, visit, site):
        yield (*saving.journey, *leg)
        yield (*saving.journey, *leg, *reopened(saving.journey, SavingElsewhere(kept, leg[-1])))


def _saving_before(visit: Visit) -> Trace | None:
    change = visit.action.change
    is_first = isinstance(change, Reopening) and not change.saving.change and visit.state.is_fresh
    return (
        trace_of(change.saving, visit.trace) if isinstance(change, Reopening) and is_first else None
    )


def _saving_nothing(visit: Visit) -> Trace | None:
    """A settings form in which we had nothing to enter, and so nothing to read back."""
    action, trace = visit.action, visit.trace
    is_plain = action.form and visit.state.is_fresh and not (action.change or has_entries(action))
    return trace if is_plain and trace.is_sound and trace.script == "options.php" else None


def _options_of(saving: Trace) -> set[str]:
    """Those that it wrote, and the group, all of whose options WordPress empties."""
    written = {write.key for write in saving.writes if write.table == "options"}
    return (written | {f"group {dict(saving.sent).get('option_page', '')}"}) - {"group "}


def _other_tab(saving: Trace, visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """The next settings form that shares an option with it, sent as it stands."""
    at = site.visits.index(visit)
    for other in (*site.visits[at + 1 :], *site.visits[:at]):
        second = _saving_before(other) or _saving_nothing(other)
        is_settings = second and (
            second.script == "options.php" or kept_values(second, other.trace)
        )
        if (
            second
            and is_settings
            and _options_of(second) & _options_of(saving)
            and not second.action.doubt
            # What a browser sent holds the values that its page had then, and cannot be left unchanged.
            and second.action.form
        ):
            *way, form = legs_of(second.journey)[-1]
            unchanged = form.with_keys(fields=None, files=None)
            if (
                "selector" in form.scenario
                or len(second.start.document.css("#wpbody-content form")) == 1
            ):
                yield (
                    *way,
                    replace(
                        unchanged, change=Refill("alone"), detail=", unchanged", alternatives=()
                    ),
                )
                return


def _of_a_post(saving: Trace, visit: Visit) -> Iterator[Journey]:
    survey, form = visit.state.survey, saving.output.form
    id = re.search(r"post=([^&]+)", legs_of(saving.journey)[-1][0].scenario.get("url", ""))
    if not (id and form):
        return
    kind = form.hidden("post_type")
    # With fields of its own there, a browser sends more than we would.
    if "quick_edit_custom_box" not in survey.hooks:
        data = {"post_ID": id[1], "post_type": kind, "post_title": "Quickly edited"}
        data |= {"_status": "publish", "screen": f"edit-{kind}", "post_view": "list"}
        keys = {"nonce_action": "inlineeditnonce", "nonce_field": "_inline_edit", "data": data}
        editing = scenario(
            "ajax", ADMINISTRATOR, action="inline-save", assertions=ANY_ANSWER, **keys
        )
        yield (Action(f"Quick Edit of a {kind}", "other", "meta-boxes", editing),)
    bases = {t.name: t.rest_base or t.name for t in survey.front.post_types if t.in_rest}
    if base := (bases | _CORE_REST_BASES).get(kind):
        url, body = f"/wp-json/wp/v2/{base}/{id[1]}", {"title": "New"}
        updating = scenario("endpoint", ADMINISTRATOR, url=url, json=body, assertions=ANY_ANSWER)
        yield (Action(f"REST update of a {kind}", "other", "meta-boxes", updating),)
