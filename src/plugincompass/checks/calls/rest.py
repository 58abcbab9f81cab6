"""Calls of every method of the plugin's REST routes, in the order that a client would use."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from urllib.parse import quote

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.calling import ANY_ANSWER, DESTROYS, Caller
from plugincompass.checks.calls.steering import code_of, has_more_to_reach
from plugincompass.checks.calls.values import (
    Value,
    Values,
    matching,
    nested,
    value_for_input,
    value_for_schema,
    variations,
)
from plugincompass.checks.forms.sample_values import kind_of
from plugincompass.checks.inventory import Route
from plugincompass.checks.scenarios.json_paths import NotThere, parse_json, value_at
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, Page
from plugincompass.checks.site.retelling import scenario, with_keys
from plugincompass.checks.site.step import Step
from plugincompass.checks.url_patterns import sample_path
from plugincompass.source.dependence import Trust
from plugincompass.source.inputs import inputs_of

_GROUP = re.compile(r"\(\?P?<(\w+)>((?:[^()]|\([^()]*\))*)\)")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_MOST_VARIATIONS = 5


@dataclass
class _Endpoint:
    route: Route
    method: str
    user: str = ANONYMOUS

    @property
    def collection(self) -> str:
        return self.route.hook.partition("(")[0].rstrip("/")

    @property
    def turn(self) -> int:
        """Create, read, update, and remove last."""
        if self.method == "GET":
            return 1
        if self.method == "DELETE" or DESTROYS.search(self.route.hook):
            return 3
        return 0 if self.method == "POST" and "(" not in self.route.hook else 2


async def call_routes(session: AuditSession, when: str = "", *, keeps_rows: bool = False) -> None:
    """Leaves the site as it was, unless it keeps rows. With `when`, it writes only to reach more."""
    routes = [route for route in session.survey.rest.routes if route.exists]
    routes.sort(key=lambda route: "(" in route.hook)
    every = [_Endpoint(r, method) for r in routes for method in r.methods if method in _METHODS]
    reading = session.at_most(30, [e for e in every if e.turn == 1], "REST routes that read")
    writing = [
        e for e in every if e.turn != 1 and (not when or has_more_to_reach(session, e.route))
    ]
    writing.sort(key=lambda endpoint: endpoint.method in ("PUT", "PATCH"))
    writing = list(session.at_most(40, writing, "REST routes that write"))
    if not (reading or writing):
        return
    start, calls = await session.checkpoint("routes"), _Calls(session)
    for endpoint in reading:
        await calls.call_bare(endpoint, when)
    for endpoint in sorted([*writing, *reading], key=lambda endpoint: endpoint.turn):
        await calls.call_with_input(endpoint, when)
    if not keeps_rows or calls.caller.holds_guesses:
        session.restore(start)


class _Calls:
    def __init__(self, session: AuditSession) -> None:
        self.session, self.caller = session, Caller(session)
        # By the route that made a row: the placeholder for its id.
        self.ids: dict[str, str] = {}
        self.has_rows = False

    async def call_bare(self, endpoint: _Endpoint, when: str) -> None:
        """As a client first reads a route: on an empty site, with only what it must give."""
        values = self._values(endpoint)
        await self._call(endpoint, self._required(endpoint, values), when)

    async def call_with_input(self, endpoint: _Endpoint, when: str) -> None:
        values = self._values(endpoint)
        required, reads = self._required(endpoint, values), endpoint.method == "GET"
        if reads and self.has_rows:
            await self._call(endpoint, required, f" once there is data{when}")
        if not reads or required != values:
            detail = " with input" * reads + when
            if not await self._call(endpoint, values, detail, keeps=endpoint.turn in (0, 2)):
                return
        others = list(islice(variations(values), _MOST_VARIATIONS))
        if not reads and required != values:
            others.append((" with only what it requires", required))
        for detail, varied in others:
            # What a schema lists can go wrong without a branch of its own.
            if (endpoint.route.args and not when) or has_more_to_reach(
                self.session, endpoint.route
            ):
                await self._call(endpoint, varied, detail + when)

    def _required(self, endpoint: _Endpoint, values: Values) -> Values:
        route = endpoint.route
        needed = {name for name, schema in route.args.items() if schema.get("required")}
        needed |= {name for name, _ in _GROUP.findall(route.hook)}
        return {name: value for name, value in values.items() if name in needed}

    def _values(self, endpoint: _Endpoint) -> Values:
        route, code = endpoint.route, code_of(self.session, endpoint.route)
        found = inputs_of(self.session.source, code, is_rest=True) if code else []
        reads = {read.name: read for read in found if read.carrier == "either"}
        values = {
            name: value_for_input(read)
            for name, read in reads.items()
            if name.partition("[")[0] not in route.args
        }
        for name, schema in route.args.items():
            if not schema.get("readonly"):
                values[name] = value_for_schema(name, schema, reads.get(name))
        groups = dict(_GROUP.findall(route.hook))
        for name, pattern in groups.items():
            known = values.get(name, Value("1", Trust.GUESSED))
            text = matching(pattern, str(known.sent), "1", "sample", *pattern.split("|"))
            is_same = text == str(known.sent)
            values[name] = Value(text, known.trust if is_same else Trust.GUESSED)
        made = self.ids.get(endpoint.collection) or next(
            (id for r, id in self.ids.items() if _parent(r) == _parent(endpoint.collection)), None
        )
        own = next(iter(groups), "id")
        if made and own in values and (kind_of(own) == "id" or endpoint.collection in self.ids):
            is_its_row = endpoint.collection in self.ids
            values[own] = Value(made, Trust.DECLARED if is_its_row else values[own].trust)
        return values

    async def _call(
        self, endpoint: _Endpoint, values: Values, detail: str, *, keeps: bool = False
    ) -> bool:
        """False if it was refused, or could not be made."""
        if not (path := _path(endpoint.route.hook, values)):
            if endpoint.method != "GET" or not detail:
                self.session.skip(f"REST route {endpoint.route.hook}", "no URL could be guessed")
            return False
        shown = re.sub(r"\{\w+\}", lambda id: self.caller.captured.get(id[0], id[0]), path)
        while True:
            who = "" if endpoint.user == ANONYMOUS else f" as {endpoint.user}"
            work = partial(self._send, endpoint, path, values, keeps)
            name = f"REST {endpoint.method} {shown}{detail}{who}"
            page = await self.session.exercise(name, work, evidence.nothing)
            if not page or page.status not in (401, 403):
                return bool(page and page.status)
            if endpoint.user == ADMINISTRATOR:
                return False
            endpoint.user = ADMINISTRATOR

    async def _send(
        self, endpoint: _Endpoint, path: str, values: Values, keeps: bool, step: Step
    ) -> Page:
        route, method = endpoint.route, endpoint.method
        in_path = {name for name, _ in _GROUP.findall(route.hook)}
        data = nested({name: value for name, value in values.items() if name not in in_path})
        body = {"data" if method in ("GET", "DELETE") else "json": data or None}
        told = scenario(
            f"{method} {path}", "endpoint", endpoint.user, url=f"/wp-json{path}", **body
        )
        page = await self.caller.send(step, told | {"method": method, "assertions": ANY_ANSWER})
        full = self._values(endpoint)
        left_out = {n: Value(None, Trust.GUESSED) for n in full if n not in values}
        is_bare = method == "GET" and "(" not in route.hook and not values
        is_declared = bool(route.args) and all(
            value.trust is Trust.DECLARED for value in (values | left_out).values()
        )
        await self.caller.judge(
            step,
            page,
            route,
            values | left_out,
            Trust.DECLARED if is_declared else Trust.GUESSED,
            evidence.bare_call(self.session.source, route) if is_bare else None,
        )
        # A guess is worth keeping only for a row that other routes can then read.
        id = _id_in(page) if endpoint.turn == 0 else None
        is_sure = bool(values) and all(value.trust > Trust.GUESSED for value in values.values())
        if keeps and (id or is_sure) and self.caller.keep_if_stored(step, page, values):
            self.has_rows = True
            if id:
                name = f"id{len(self.ids) + 1}"
                self.ids[endpoint.collection] = f"{{{name}}}"
                self.caller.captured[f"{{{name}}}"] = id[1]
                step.told_as = with_keys(step.scenarios, capture={name: {"json": id[0]}})
        return page


def _parent(route: str) -> str:
    return route.rpartition("/")[0]


def _path(pattern: str, values: Values) -> str | None:
    """Each named group stands aside as a plain word while the rest is guessed."""
    names = [name for name, _ in _GROUP.findall(pattern)]
    path = sample_path(_GROUP.sub(lambda group: f"GROUP{group[1]}END", pattern))
    for name in names if path else ():
        text = quote(str(values[name].sent), safe="{}/")
        path = (path or "").replace(f"GROUP{name}END", text)
    return path


def _id_in(page: Page) -> tuple[str, str] | None:
    """Its JSON path and its value."""
    with suppress(NotThere):
        reply = parse_json(page.text)
        outer = ["", *(f"{key}." for key in reply)] if isinstance(reply, dict) else []
        own = [k for k in reply if k.endswith("_id")] if isinstance(reply, dict) else []
        for path in [*(f"{key}{id}" for key in outer[:12] for id in ("id", "ID")), *own]:
            with suppress(NotThere):
                value = value_at(reply, path)
                if type(value) in (int, str) and re.fullmatch(r"[\w-]{1,64}", str(value)):
                    return path, str(value)
    return None
