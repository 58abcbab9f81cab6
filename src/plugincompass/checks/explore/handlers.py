"""The plugin's ajax and admin-post actions, with the keys that their code reads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from urllib.parse import urlencode

from plugincompass.checks.actions.action import ANY_ANSWER, Action, Basis, Journey, scenario
from plugincompass.checks.actions.requests import NONCE_FIELDS, form_fields
from plugincompass.checks.explore.forms import Refill
from plugincompass.checks.explore.links import is_own_page
from plugincompass.checks.explore.own_records import with_own_ids
from plugincompass.checks.explore.page_values import (
    choices_in_pages,
    is_trap_for_robots,
    plain_key,
    values_in_pages,
)
from plugincompass.checks.explore.plans import Steps, offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.explore.values import (
    Value,
    Values,
    nested,
    other_guesses,
    trust_by_key,
    value_for_input,
    variations,
)
from plugincompass.checks.forms.sample_files import file_for, upload_of
from plugincompass.checks.registry import check
from plugincompass.checks.rules.crash import Unoffered
from plugincompass.checks.rules.locating import code_of
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, ScenarioData
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import Callback
from plugincompass.source.dependence import Trust, takes_input
from plugincompass.source.inputs import Input, inputs_of

HANDLER_HOOK = re.compile(r"(wp_ajax|admin_post)_(nopriv_)?(.+)")
# Those of WordPress's own hooks that are named like actions.
_CORE_FILTERS = re.compile(
    r"admin_post_thumbnail_\w+|wp_ajax_(cropped_attachment|crop_image|menu_quick_search)_\w+"
)
_LOOKS_LIKE_A_NONCE = re.compile("nonce|token|security|csrf", re.I)
_MOST_VARIATIONS = 6


@check("handlers", "crash", reads_pages=True)
@offering("calls")
def handlers(state: State, site: SiteMap) -> Iterator[Steps]:
    """Calls each ajax and admin-post action, with valid input and the nonces that pages give out."""
    for hook, callback in state.survey.hooks.items():
        if (found := HANDLER_HOOK.fullmatch(hook)) and not _CORE_FILTERS.fullmatch(hook):
            user = ANONYMOUS if found[2] else ADMINISTRATOR
            yield _Handler(found[3], found[1] == "wp_ajax", user, callback, state, site).calls()


@dataclass
class _Handler:
    action: str
    is_ajax: bool
    user: str
    callback: Callback
    state: State
    site: SiteMap
    reads: list[Input] = field(default_factory=list)
    # The scenario's keys for its nonce, once a call has shown which it checks.
    nonce: dict[str, str] = field(default_factory=dict)

    # False while no page has given out that nonce.
    is_offered: bool = True

    def calls(self) -> Steps:
        site, source = self.site, self.site.source
        code = code_of(source, self.callback)
        self.reads = inputs_of(source, code) if code else []
        values, names = self._values(), [read.name for read in self.reads if _is_nonce(read)]
        names += NONCE_FIELDS if not names and source.find_text("wp_verify_nonce") else ()
        # Each field gets a value of its own, so that the check shows which one it looks at.
        marks = {f"none{number}": name for number, name in enumerate(dict.fromkeys(names))}
        first = self._action(
            values, {name: Value(mark, Trust.DECLARED) for mark, name in marks.items()}
        )
        known = site.first_calls.get(self.callback.hook)
        trace = known or (yield self._after_its_page(first)).trace
        if refusals := [check for check in trace.nonce_checks if not check.is_valid]:
            site.first_calls[self.callback.hook] = trace
            given = [use for use in refusals if site.gives_nonce(use.action, self.user)]
            use, self.is_offered = (given or refusals)[0], bool(given)
            if not given:
                reason = (
                    "no page of a fresh site gave out its nonce, so a crash in it is only a note"
                )
                site.skip(f"the verdict on {first.name}", reason)
                if not site.has_more_to_reach(self.callback):
                    return
            self.nonce = {"nonce_action": use.action}
            self.nonce |= {"nonce_field": marks[use.value]} if use.value in marks else {}
            yield self._after_its_page(self._action(values))
        for detail, varied in islice(variations(values), _MOST_VARIATIONS):
            if site.has_more_to_reach(self.callback):
                yield self._after_its_page(replace(self._action(varied), detail=detail))
        if (
            values
            and self.is_offered
            and self.state.is_fresh
            and site.has_more_to_reach(self.callback)
        ):
            empty = {name: Value("", Trust.GUESSED) for name in values}
            control = self._scenario(other_guesses(values))
            blank = replace(self._action(empty), alternatives=(control,), change=Refill("blank"))
            yield self._after_its_page(replace(blank, detail=" with nothing entered"))

    def _after_its_page(self, call: Action) -> Journey:
        """Nobody makes the call without opening the page, which may prepare what it needs."""
        site, nonce = self.site, self.nonce.get("nonce_action")
        naming = (v for v in site.pages(self.state) if self.action in v.trace.page.text)
        pages = site.gives_nonce(nonce, self.user) if nonce else naming
        own = (v for v in pages if v.state is self.state and v.action.user == self.user)
        page = next((visit for visit in own if is_own_page(visit)), None)
        return (*page.journey, replace(call, continues=True)) if page else self.state.then(call)

    def _values(self) -> Values:
        given, values = values_in_pages(self.site, self.action) if self.reads else {}, {}
        for read in self.reads:
            if read.name == "action" or read.carrier == "file" or _is_nonce(read):
                continue
            # An id that a page offers may be from another state.
            offered = [one for one in choices_in_pages(self.site, read.name) if not one.isdigit()]
            read = replace(read, choices=read.choices or offered)
            value, shown = value_for_input(read), given.get(plain_key(read.name))
            if shown and not (read.choices or read.structure or read.shape in ("list", "json")):
                # The page may be from another state, where a row has this id.
                is_id = shown.isdigit() and value.trust is Trust.GUESSED
                value = replace(value, sent=shown, trust=value.trust if is_id else Trust.FITTING)
            is_trap = self.user == ANONYMOUS and is_trap_for_robots(self.site, read.name)
            values[read.name] = Value("", Trust.FITTING) if is_trap else value
        return with_own_ids(values, self.state.records, self.action, self.state.image)

    def _action(self, values: Values, marks: Values | None = None) -> Action:
        code, other = code_of(self.site.source, self.callback), other_guesses(values)
        takes_nothing = code and not takes_input(self.site.source, code)
        return Action(
            f"{'ajax' if self.is_ajax else 'form'} action {self.action}",
            "call",
            "handlers",
            self._scenario(values | (marks or {})),
            Basis.GUESSED if any(read.carrier == "file" for read in self.reads) else Basis.DECLARED,
            callback=self.callback,
            trust=trust_by_key(values),
            other_trust=Trust.DECLARED if takes_nothing else Trust.GUESSED,
            alternatives=(self._scenario(other | (marks or {})),) * (other != values),
            doubt=None if self._has_a_caller() else Doubt.NO_CALLER,
            change=None if self.is_offered else Unoffered(),
        )

    def _scenario(self, values: Values) -> ScenarioData:
        carriers = {read.name: read.carrier for read in self.reads}
        is_get = "query" in carriers.values() and {"body", "file"}.isdisjoint(carriers.values())
        in_url = {} if is_get else {n: v for n, v in values.items() if carriers.get(n) == "query"}
        data = nested({name: value for name, value in values.items() if name not in in_url})
        query = urlencode(list(form_fields(nested(in_url))))
        files = {
            name: upload_of(file_for("", f"{name} {self.action}").name, self.site.source)
            for name, carrier in carriers.items()
            if carrier == "file"
        }
        return scenario(
            "ajax" if self.is_ajax else "endpoint",
            self.user,
            url=f"/wp-admin/admin-{'ajax' if self.is_ajax else 'post'}.php{'?' * bool(query)}{query}",
            method="GET" if is_get else "POST",
            data={"action": self.action, **data},
            files=files or None,
            assertions=ANY_ANSWER,
            **self.nonce,
        )

    def _has_a_caller(self) -> bool:
        """False if only scripts that no page loaded name it: they wait for a state that this site lacks."""
        if self.nonce:
            return self.is_offered
        scripts = self.site.scripts_naming(self.action)
        return bool(
            not scripts
            or scripts & self.site.observed.loaded_assets
            or self.site.pages_holding(self.action)
        )


def _is_nonce(read: Input) -> bool:
    return read.shape == "nonce" or bool(_LOOKS_LIKE_A_NONCE.search(read.name))
