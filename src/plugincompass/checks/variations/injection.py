"""Markers go where values went: in attributes, query parameters and fields."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from urllib.parse import parse_qsl, quote, urlencode

from plugincompass.checks.actions.action import (
    ANY_ANSWER,
    Action,
    Journey,
    as_user,
    command,
    page_of,
    scenario,
)
from plugincompass.checks.explore.content import Content, content_of
from plugincompass.checks.explore.links import is_own_page, own_links
from plugincompass.checks.explore.page_inputs import opened_with
from plugincompass.checks.explore.plans import Steps, variation
from plugincompass.checks.explore.scripts import exploring, ways_to
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.explore.values import Value
from plugincompass.checks.forms.ownership import is_site_specific
from plugincompass.checks.forms.request_texts import texts_of_request, with_texts
from plugincompass.checks.inventory import Block
from plugincompass.checks.registry import check
from plugincompass.checks.rules.markers import Marker, Marking, became_markup, for_shortcode
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, ScenarioData
from plugincompass.checks.variations.showing import showing
from plugincompass.checks.variations.uses import (
    LOWER_ROLES,
    USING_CHECKS,
    is_handled_by_core,
    is_use,
    subject_of,
)
from plugincompass.source.dependence import Trust

# These lead the request to its handler.
_NO_VALUE = re.compile(r"action2?|page|option_page|submit|_wp_\w+|.*nonce.*|post_type|post|p")
_HAS_A_FORMAT = re.compile(r"\S+@\S+|https?://.*|#\w+|[\d:T+-]{5,}")
_IN_PATH = "path"
_MOST_ALONE = 3
Marked = Callable[[Sequence[Marker]], Journey]


@check("injection", "security", builds_on=USING_CHECKS)
@variation
def injection(visit: Visit, site: SiteMap) -> Iterator[Steps]:
    """Sends inert markers through fields, parameters and attributes, and looks for them in HTML and SQL."""
    label = visit.action.label
    if (content := content_of(visit, site)) and site.is_new(
        "attributes", label, visit.state.when[:11]
    ):
        yield _through_attributes(visit, content, site)
    if visit.is_page and visit.action.user in (ANONYMOUS, ADMINISTRATOR) and not visit.action.asks:
        keys = [
            key
            for key in _query_keys(visit, site)
            if site.is_new("parameter", visit.leg[0].label * is_own_page(visit), key)
        ]
        marking = Marking(
            (), f"the query parameter '{{}}' of the {label}", "Anyone who gets a link followed"
        )
        yield _sending(
            visit, site, dict.fromkeys(keys, "1"), marking, lambda ms: _in_query(visit, ms)
        )
    # A call that its nonce's check turned away reached nothing.
    is_refused = visit.trace.page.status in (401, 403) or any(
        not c.is_valid for c in visit.trace.nonce_checks[-1:]
    )
    values = _values_of(visit) if is_use(visit) and not is_refused else {}
    if values and site.is_new("values", subject_of(visit.action), *values):
        yield _through_fields(visit, site, values)


def _sending(
    visit: Visit, site: SiteMap, values: Mapping[str, str], marking: Marking, marked: Marked
) -> Steps:
    keys = [key for key in values if not _NO_VALUE.fullmatch(key)]
    # A marker in place of an address or a date may have the whole request refused.
    strict = [Marker(key) for key in keys if _HAS_A_FORMAT.fullmatch(values[key])]
    together = [Marker(key) for key in keys if Marker(key) not in strict]
    rounds = [together] if together else []
    rounds += [
        [one] for one in strict[:_MOST_ALONE] if marking.must_be_escaped or len(together) < 6
    ]
    for markers in rounds:
        *before, last = marked(markers)
        change = replace(marking, markers=markers)
        detail = " with markers" if markers is together else f" with a marker in {markers[0].key}"
        sent = yield (*before, replace(last, check="injection", change=change, detail=detail))
        stored = [m for m in markers if any(m.word in write.query for write in sent.trace.writes)]
        # Each page repeats its own address, in which the quotes are encoded.
        has_arrived = stored or any(f" {m.word}" in sent.trace.page.text for m in markers)
        was_refused = visit.trace.blocks - sent.trace.blocks or not site.coverage.is_on
        if markers is together and len(together) > 1 and was_refused and not has_arrived:
            rounds += [[one] for one in together[:_MOST_ALONE]]
        if stored and marking.must_be_escaped and not marking.is_later_page:
            yield from _looking(
                sent, visit, site, replace(marking, markers=stored, is_later_page=True)
            )


def _looking(sent: Visit, original: Visit, site: SiteMap, marking: Marking) -> Steps:
    """On the pages that may show what was stored, and those that their rows link to."""
    pages = {
        visit.action.name: visit.way
        for visit in site.pages()
        if visit.state.is_fresh
        and visit.action.user in (ANONYMOUS, ADMINISTRATOR)
        and not visit.action.detail
        if is_own_page(visit) or visit.action.may_add_fields or visit.trace.url == "/hello-world/"
        if "orderby" not in visit.trace.url and len(visit.way) == len(visit.leg)
    }
    is_from_a_page = original.action.kind == "form" or bool(original.action.exchange)
    ahead = [page_of(original.leg)] * is_from_a_page + list(pages.values())
    # Some pages show a record only when they are given its id.
    labels = {way[-1].label for way in ahead}
    later = (journey[len(sent.journey) :] for journey in showing(original, sent, site))
    ahead += [
        way
        for way in later
        if way[-1].kind != "call" and (way[-1].label not in labels or way[-1].detail)
    ]
    for *way, page in ahead:
        seen = yield (
            *sent.journey,
            *way,
            replace(page, check="injection", change=marking, detail=" after markers"),
        )
        is_shown = any(m.word in seen.trace.page.text for m in marking.markers)
        yield from _looking_in_browser(seen, site, marking)
        if page.kind != "link" and is_own_page(seen) and is_shown:
            rows = [link for link in own_links(seen) if link.names_a_row]
            ahead += [
                (*way, page, link.action(seen)) for link in rows if "orderby" not in link.query
            ]


def _looking_in_browser(page: Visit, site: SiteMap, marking: Marking) -> Steps:
    """A script may make markup of what the page holds as text, or of what it fetches."""
    shown, name = page.trace.page, page.leg[0].label
    if not site.is_known("scripted", name) or any(became_markup(shown, marking.markers)):
        return
    words = "|".join(marker.word for marker in marking.markers)
    is_given = re.search(rf"""\sdata-[\w-]+=("[^"]*|'[^']*)({words})""", shown.text) or any(
        re.search(words, node.text()) for node in shown.document.css("script")
    )
    if (is_given or site.is_known("fetches", name)) and site.is_new(
        "marked", name, marking.carrier.rpartition(" on the ")[2]
    ):
        seen = yield (*page.journey, replace(exploring(page), check="injection"))
        for number in [at for at, use in enumerate(seen.trace.uses) if use.marked_by][:1]:
            for journey in ways_to(seen, number, marking):
                if any(use.marked_by for use in (yield journey).trace.uses):
                    return


def _through_attributes(visit: Visit, content: Content, site: SiteMap) -> Steps:
    is_block = isinstance(content.subject, Block)

    def marked(markers: Sequence[Marker]) -> Journey:
        # WordPress removes tags from the attributes of a contributor's blocks.
        texts = {
            m.key: m.text(with_tags=False) if is_block else for_shortcode(m.text()) for m in markers
        }
        given = content.attributes if is_block else content.known
        return visit.state.then(
            content.action(given | {k: Value(t, Trust.GUESSED) for k, t in texts.items()})
        )

    values = {
        n: str(v.sent)
        for n, v in content.attributes.items()
        if isinstance(v.sent, str) or not is_block
    }
    marking = Marking((), f"the attribute '{{}}' of the {content.label}", "A contributor")
    return _sending(visit, site, values, marking, marked)


def _query_keys(visit: Visit, site: SiteMap) -> list[str]:
    """Those that the code which ran for a page reads."""
    if visit.is_admin and not is_own_page(visit):
        return []
    reads = site.inputs_read(visit, with_templates=is_own_page(visit))
    return list(dict.fromkeys(one.name for one in reads if one.carrier in ("query", "either")))


def _in_query(visit: Visit, markers: Sequence[Marker]) -> Journey:
    data = {marker.key: marker.text() for marker in markers}
    return opened_with(visit, data=data)


def _values_of(visit: Visit) -> dict[str, str]:
    action, written = visit.action, visit.action.scenario
    if action.kind == "form":
        ids = {
            n: v for n, v in visit.trace.request.fields if v.isdigit() and re.search(r"id\]?$", n)
        }
        values = ({} if is_handled_by_core(visit) else ids) | {
            n: v for n, v in written.get("fields", {}).items() if isinstance(v, str)
        }
        choices = (
            {n for n, c in action.form.form.fields.items() if c[0].options}
            if action.form
            else set()
        )
        return {name: value for name, value in values.items() if name not in choices}
    if action.kind == "link":
        return {
            k: v
            for k, v in parse_qsl(visit.trace.url.partition("?")[2])
            if v.isdigit() and len(v) < 10
        }
    values = texts_of_request(written)
    takes_text = (
        action.check == "rest-routes"
        and action.callback
        and re.search(r"\[\^/\]|\.[+*]", action.callback.hook)
    )
    return {k: v for k, v in values.items() if not (is_site_specific(v) or "{token_" in v)} | (
        {_IN_PATH: "1"} if takes_text else {}
    )


def _through_fields(visit: Visit, site: SiteMap, values: Mapping[str, str]) -> Steps:
    """Sent by the lowest role that can, since only that shows whether it must be escaped."""
    user, first = _lowest_sender(visit, site)
    *leg, action = as_user(visit.leg, user)
    before = (*visit.journey[: -len(visit.leg)], *first, *leg)

    def marked(markers: Sequence[Marker]) -> Journey:
        texts = {marker.key: marker.text(values[marker.key][:14]) for marker in markers}
        written: ScenarioData = action.scenario | {"assertions": ANY_ANSWER}
        if action.kind == "form":
            written["fields"] = written.get("fields", {}) | texts
        elif action.kind == "link":
            written["url"] += f"&{urlencode(texts)}"
        else:
            written = with_texts(written, texts)
        if _IN_PATH in texts.keys() - texts_of_request(written).keys() and action.kind == "call":
            in_path = quote(Marker(_IN_PATH).text(with_tags=False))
            written["url"] = f"{written['url'].rpartition('/')[0]}/{in_path}"
        return (*before, replace(action, scenario=written))

    marking = Marking(
        (),
        f"the field '{{}}' of the {action.label}",
        "A visitor" if user == ANONYMOUS else f"A logged-in {user}",
        must_be_escaped=user not in (ADMINISTRATOR, "editor"),
        answer_counts=user == ANONYMOUS
        or (action.check == "handlers" and "nonce_action" not in action.scenario),
    )
    return _sending(visit, site, values, marking, marked)


def _lowest_sender(visit: Visit, site: SiteMap) -> tuple[str, Journey]:
    """And the actions that give that role something to edit."""
    user, url = visit.action.user, str(visit.leg[0].scenario.get("url", ""))
    if user != ADMINISTRATOR:
        return user, ()
    if url.endswith("/profile.php"):
        return "subscriber", ()
    if post := re.search(r"post\.php\?post=([^&]+)", url):
        who = scenario(
            "endpoint",
            "author",
            url="/wp-json/wp/v2/users/me",
            capture={"author_id": {"json": "id"}},
        )
        giving = command(f"wp post update {post[1]} --post_author={{author_id}} --skip-plugins")
        return "author", (
            Action("finding the author", "other", "injection", who),
            Action("giving the author the post", "other", "injection", giving, continues=True),
        )
    nonce = visit.action.scenario.get("nonce_action")
    return next((role for role in LOWER_ROLES if nonce and site.gives_nonce(nonce, role)), user), ()
