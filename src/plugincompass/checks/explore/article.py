"""A post as people write one. WordPress's own has a single sentence, which gives a filter no work."""

from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import ANY_ANSWER, Action, Journey, opening, scenario
from plugincompass.checks.explore.plans import follow_up, offering
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS

_CHECK = "front-pages"
_PARAGRAPH = ("paragraph", f"<p>{'These are some plain words about the week. ' * 12}</p>")
_LINKS = (
    '<a href="https://example.com/">Outside</a> and <a href="{site_url}/sample-page/">inside</a>.'
)
_LOGO = '<img src="{site_url}/wp-admin/images/w-logo-blue.png" alt="A logo">'
_BLOCKS = (
    ("heading", "<h2>First part</h2>"),
    ("paragraph", f"<p>{_LINKS} Write to reader@example.com.</p>"),
    _PARAGRAPH,
    ('heading {"level":3}', "<h3>A detail</h3>"),
    ("image", f'<figure class="wp-block-image">{_LOGO}</figure>'),
    ("list", "<ul><li>One</li><li>Two</li></ul>"),
    _PARAGRAPH,
    ("heading", '<h2 id="second">Second <em>part</em></h2>'),
    ("quote", '<blockquote class="wp-block-quote"><p>A quote.</p></blockquote>'),
    _PARAGRAPH,
    ('heading {"level":3}', "<h3>A detail</h3>"),
    ("table", "<table><tr><th>Day</th></tr><tr><td>Monday</td></tr></table>"),
    _PARAGRAPH,
    ("heading", "<h2>Café &amp; more</h2>"),
    ("code", '<pre class="wp-block-code"><code>echo 1;</code></pre>'),
    _PARAGRAPH,
)
_ARTICLE = "".join(markup for _, markup in _BLOCKS)
_AS_THE_EDITOR_SAVES_IT = "".join(
    f"<!-- wp:{block} -->{markup}<!-- /wp:{block.split()[0]} -->" for block, markup in _BLOCKS
)
READS_THE_POST = ("->post_content", "get_the_content", "get_post_field")
_WRITTEN = {"content": _AS_THE_EDITOR_SAVES_IT, "excerpt": "Some words about the week."}
WRITING = Action(
    "writing a long post",
    "other",
    _CHECK,
    scenario(
        "endpoint",
        ADMINISTRATOR,
        url="/wp-json/wp/v2/posts/1",
        json=_WRITTEN,
        assertions=ANY_ANSWER,
    ),
)


@offering()
def article(state: State, _: SiteMap) -> Iterator[Journey]:
    callback = state.survey.hooked("the_content|render_block.*")
    if callback and (state.is_fresh or "configured" in state.when):
        reading = opening("long post", "page", _CHECK, "/hello-world/", may_add_fields=True)
        yield state.then(
            WRITING,
            replace(reading, callback=callback),
        )


@follow_up
def content_in_an_article(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """A shortcode or block may be about the text around it, as a table of contents is."""
    action = visit.action
    is_bare = visit.is_page and action.user == ANONYMOUS and not action.detail
    if not (is_bare and visit.state.is_fresh and action.check in ("shortcodes", "blocks")):
        return
    reads = visit.state.survey.hooked("the_content") or site.source.find_text(*READS_THE_POST)
    if reads and action.callback and site.has_more_to_reach(action.callback):
        others = tuple(_before_article(other) for other in action.alternatives)
        within = replace(action, scenario=_before_article(action.scenario), alternatives=others)
        yield (replace(within, detail=" in a long page"),)


def _before_article(written: dict[str, object]) -> dict[str, object]:
    return written | {"shortcode": f"{written['shortcode']}{_ARTICLE}"}
