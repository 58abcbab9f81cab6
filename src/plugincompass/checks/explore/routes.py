"""Every method of the plugin's REST routes, with input from their schema or their code."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from urllib.parse import quote

from plugincompass.checks.actions.action import ANY_ANSWER, Action, scenario
from plugincompass.checks.explore.own_records import with_own_ids
from plugincompass.checks.explore.plans import Steps, offering
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.explore.values import (
    Value,
    Values,
    matching,
    nested,
    other_guesses,
    trust_by_key,
    value_for_input,
    value_for_schema,
    variations,
    with_edges,
)
from plugincompass.checks.inventory import Route
from plugincompass.checks.json_paths import NotThere, parse_json, value_at
from plugincompass.checks.registry import check
from plugincompass.checks.rules.locating import code_of
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, ScenarioData
from plugincompass.checks.url_patterns import sample_path
from plugincompass.source.dependence import Trust, takes_input
from plugincompass.source.inputs import inputs_of

_GROUP = re.compile(r"\(\?P?<(\w+)>((?:[^()]|\([^()]*\))*)\)")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_MOST_VARIATIONS = 8


@check("rest-routes", "crash")
@offering("calls")
def rest_routes(state: State, site: SiteMap) -> Iterator[Steps]:
    """Calls each method of the REST routes with valid input: logged out, then as administrator if refused."""
    for route in state.survey.rest.routes:
        methods = [method for method in route.methods if method in _METHODS and route.exists]
        # One callback serves them all, and these three mean the same to most.
        for method in [
            m
            for m in methods
            if m not in ("PUT", "PATCH") or not {*methods} >= {"POST", "PUT", "PATCH"}
        ]:
            yield _Endpoint(route, method, state, site).calls()


@dataclass
class _Endpoint:
    route: Route
    method: str
    state: State
    site: SiteMap

    def calls(self) -> Steps:
        site, route, is_fresh = self.site, self.route, self.state.is_fresh
        values, user = self._values(), ANONYMOUS
        if not _path(route.hook, values):
            site.skip(f"REST route {route.hook}", "no URL could be guessed", is_untried=True)
            return
        needed = {name for name, schema in route.args.items() if schema.get("required")}
        needed |= {name for name, _ in _GROUP.findall(route.hook)}
        required = {name: value for name, value in values.items() if name in needed}
        # A client first reads a route with only what it must give.
        tries = [("", required), (" with input", values)]
        tries = (
            tries
            if self.method == "GET"
            else [("", values), (" with only what it requires", required)]
        )
        tries = [*tries[: 1 + (required != values)], *islice(variations(values), _MOST_VARIATIONS)]
        is_closed = site.is_known("for administrators", route.hook, self.method)
        if self.state.headers and not (is_closed and site.has_more_to_reach(route)):
            return
        # Whoever has the plugin's key is no mere visitor.
        if is_closed:
            user = ADMINISTRATOR
        for number, (detail, given) in enumerate(tries):
            # What a schema lists can go wrong without a branch of its own.
            if number and not (
                (is_fresh and (route.args or number == 1)) or site.has_more_to_reach(route)
            ):
                return
            visit = yield self.state.then(self._action(user, given, values, detail))
            if visit.trace.page.status in (401, 403) and user == ANONYMOUS:
                site.is_new("for administrators", route.hook, self.method)
                user = ADMINISTRATOR
                visit = yield self.state.then(self._action(user, given, values, detail))
            if visit.trace.page.status in (0, 401, 403) or (
                number > 1 and not (is_fresh or visit.has_run_new_code)
            ):
                return

    def _values(self) -> Values:
        route, source = self.route, self.site.source
        code = code_of(source, route)
        found = inputs_of(source, code, is_rest=True) if code else []
        reads = {read.name: read for read in found if read.carrier == "either"}
        values = {
            n: value_for_input(r) for n, r in reads.items() if n.partition("[")[0] not in route.args
        }
        for name, schema in route.args.items():
            if not schema.get("readonly"):
                values[name] = with_edges(
                    name, value_for_schema(name, schema, reads.get(name)), schema
                )
        groups = dict(_GROUP.findall(route.hook))
        for name, pattern in groups.items():
            known = values.get(name, Value("1", Trust.GUESSED))
            text = matching(pattern, str(known.sent), "1", "sample", *pattern.split("|"))
            values[name] = Value(text, known.trust if text == str(known.sent) else Trust.GUESSED)
        values = with_own_ids(values, self.state.records, route.hook, self.state.image)
        made = _id_name(route.hook)
        if groups and any(
            made in action.scenario.get("capture", ()) for action in self.state.journey
        ):
            values[next(iter(groups))] = Value(f"{{{made}}}", Trust.DECLARED)
        return values

    def _action(self, user: str, given: Values, full: Values, detail: str) -> Action:
        route, code = self.route, code_of(self.site.source, self.route)
        left_out = {name: Value(None, Trust.GUESSED) for name in full if name not in given}
        trust = trust_by_key(given | left_out)
        is_declared = bool(route.args) and all(one is Trust.DECLARED for one in trust.values())
        is_declared |= bool(code and not takes_input(self.site.source, code))
        other = full if left_out else other_guesses(given)
        return Action(
            f"route {self.method} " + _GROUP.sub(r"<\1>", route.hook),
            "call",
            "rest-routes",
            self._scenario(user, given),
            callback=route,
            trust=trust,
            other_trust=Trust.DECLARED if is_declared else Trust.GUESSED,
            alternatives=(self._scenario(user, other),) * (other != given and not is_declared),
            detail=detail,
        )

    def _scenario(self, user: str, values: Values) -> ScenarioData:
        in_path = {name for name, _ in _GROUP.findall(self.route.hook)}
        data = nested({name: value for name, value in values.items() if name not in in_path})
        body = {"data" if self.method in ("GET", "DELETE") else "json": data or None}
        url = f"/wp-json{_path(self.route.hook, values)}"
        return scenario(
            "endpoint",
            user,
            url=url,
            method=self.method,
            headers=dict(self.state.headers) or None,
            assertions=ANY_ANSWER,
            **body,
        )


def _path(pattern: str, values: Values) -> str | None:
    """Each named group stands aside as a plain word while the rest is guessed."""
    path = sample_path(_GROUP.sub(lambda group: f"GROUP{group[1]}END", pattern))
    for name, _ in _GROUP.findall(pattern) if path else ():
        path = (path or "").replace(f"GROUP{name}END", quote(str(values[name].sent), safe="{}/"))
    return path


def _id_name(route: str) -> str:
    """The same for a collection and for its items."""
    return (
        re.sub(r"\W", "_", route.partition("(")[0].strip("/"), flags=re.A).lstrip("0123456789")
        + "_id"
    )


def capturing_id(visit: Visit) -> Action | None:
    """For a call that added a row: the same, keeping the id that its reply gives."""
    action = visit.action
    if action.check != "rest-routes" or not action.callback or "(" in action.callback.hook:
        return None
    with suppress(NotThere):
        reply = parse_json(visit.trace.page.text)
        keys = list(reply) if isinstance(reply, dict) else []
        paths = [
            f"{outer}{id}"
            for outer in ("", *(f"{k}." for k in keys[:12] if k.isidentifier()))
            for id in ("id", "ID")
        ]
        for path in (*paths, *(key for key in keys if key.isidentifier() and key.endswith("_id"))):
            with suppress(NotThere):
                value = value_at(reply, path)
                if type(value) in (int, str) and re.fullmatch(r"[\w-]{1,64}", str(value)):
                    return action.with_keys(
                        capture={_id_name(action.callback.hook): {"json": path}}
                    )
    return None
