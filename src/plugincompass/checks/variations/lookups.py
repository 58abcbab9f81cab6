"""A form that looks something up is given what is there: a record's texts, or a post's."""

from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import Journey
from plugincompass.checks.explore.deeper import making_records
from plugincompass.checks.explore.forms import Refill
from plugincompass.checks.explore.plans import Steps, variation
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.request_texts import texts_of_request, with_texts
from plugincompass.checks.forms.sample_values import OUR_WORDS, TOKEN, words_of
from plugincompass.checks.rules.locating import that_ran
from plugincompass.checks.variations.uses import is_use, subject_of

_MOST_TRIES = 6


@variation
def lookups(visit: Visit, site: SiteMap) -> Iterator[Steps]:
    action, typed = visit.action, _typed_in(visit)
    is_sent = action.form or action.exchange
    is_lookup = is_sent and len(typed) == 1 and is_use(visit) and not visit.trace.own_writes
    if is_lookup and visit.state.is_fresh and site.is_new("lookups", subject_of(action)):
        yield _looking_up(visit, *typed, site=site)


@variation
def lookups_of_posts(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """Each address is that of the first post, and the first other text a word of that post."""
    action, typed = visit.action, _typed_in(visit)
    if not (typed and (action.form or action.exchange) and is_use(visit)):
        return
    if not (visit.state.is_fresh and _looks_for_posts(visit)):
        return
    texts = {n: "{site_url}/hello-world/" for n, text in typed.items() if text.startswith("http")}
    words = [name for name, text in typed.items() if OUR_WORDS.fullmatch(text)]
    texts |= dict.fromkeys(words[:1], "Welcome")
    if texts and site.is_new("lookups of posts", subject_of(action)):
        first, *others = (with_texts(one, texts) for one in (action.scenario, *action.alternatives))
        asking = replace(
            action, scenario=first, alternatives=tuple(others), change=Refill("lookup")
        )
        yield (*visit.journey[:-1], replace(asking, detail=" with a post's address or word"))
        # A box may keep it to a preview.
        fields = first.get("fields", {})
        if unticked := {name: False for name, value in fields.items() if value is True}:
            acting = replace(asking.with_keys(fields=fields | unticked), alternatives=())
            yield (*visit.journey[:-1], replace(acting, detail=" with a post's word and no ticks"))


def _looks_for_posts(visit: Visit) -> bool:
    """By their address, or in a request that stores nothing."""
    trace, source = visit.trace, visit.trace.source
    # The last is $wpdb's name for the table.
    queries = (
        spot for name in ("get_posts", "WP_Query", "posts") for spot in source.identifiers(name)
    )
    return bool(
        that_ran(trace, [*source.calls("url_to_postid"), *(() if trace.own_writes else queries)])
    )


def _typed_in(visit: Visit) -> dict[str, str]:
    texts = texts_of_request(visit.action.scenario)
    return {name: text for name, text in texts.items() if TOKEN.search(text)}


def _looking_up(visit: Visit, field: str, *, site: SiteMap) -> Steps:
    """Until one is found, which runs new code or shows the record. Fields of a like name come first."""
    saved = [
        (record, name, text)
        for record in making_records(site)
        for name, text in _typed_in(record).items()
        if any(text in write.query for write in record.trace.writes)
    ]
    saved.sort(key=lambda one: not any(word in field.lower() for word in words_of(one[1])))
    for record, name, text in saved[:_MOST_TRIES]:
        # A control that saves the record with other values must look for those.
        saved_as = (record.action.scenario, *record.action.alternatives)
        first, *alternatives = (
            with_texts(visit.action.scenario, {field: texts_of_request(one).get(name, text)})
            for one in saved_as
        )
        asking = replace(
            visit.action,
            scenario=first,
            alternatives=tuple(alternatives),
            change=Refill("lookup"),
            detail=f" with a saved {name}",
        )
        answer = yield (*record.journey, *visit.way[:-1], asking)
        others = (other for other in _typed_in(record).values() if other != text)
        if answer.has_run_new_code or any(other in answer.trace.page.text for other in others):
            return
