"""A post is published with the meta that the plugin registers, as its panel in the editor would."""

from collections.abc import Iterator
from urllib.parse import quote

from plugincompass.checks.actions.action import ANY_ANSWER, Action, Basis, opening, scenario
from plugincompass.checks.explore.plans import Steps, offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.explore.values import value_for_schema
from plugincompass.checks.site.request import ADMINISTRATOR

_CHECK = "post-saving"


@offering("calls")
def post_meta(state: State, _: SiteMap) -> Iterator[Steps]:
    survey = state.survey
    routes = {"post": "posts", "page": "pages"}
    routes |= {
        one.name: one.rest_base or one.name for one in survey.front.post_types if one.in_rest
    }
    kinds = dict.fromkeys(one.post_type for one in survey.rest.post_meta if one.post_type in routes)
    for kind in kinds if state.is_fresh or "configured" in state.when else ():
        own = (one for one in survey.rest.post_meta if one.post_type == kind)
        meta = {one.key: value_for_schema(one.key, one.value).sent for one in own}
        yield _publishing(state, kind, f"/wp-json/wp/v2/{quote(routes[kind])}", meta)


def _publishing(state: State, kind: str, url: str, meta: dict[str, object]) -> Steps:
    post = {
        "title": "Audit post",
        "content": "<p>Some words.</p>",
        "status": "publish",
        "meta": meta,
    }
    sending = scenario("endpoint", ADMINISTRATOR, url=url, json=post, assertions=ANY_ANSWER)
    # Its panel may allow less than the schema does.
    saving = Action(
        f"publishing a {kind} with its meta", "other", _CHECK, sending, Basis.GUESSED, trust={}
    )
    trace = (yield state.then(saving)).trace
    id = next((write.id for write in trace.writes if write.table == "posts" and write.id), 0)
    if id and trace.is_sound:
        address = f"/?post_type={quote(kind)}&p={id}"
        yield state.then(
            saving, opening(f"{kind} with its meta", "other", _CHECK, address, trust={})
        )
