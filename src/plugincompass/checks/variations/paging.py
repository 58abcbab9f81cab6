"""A list that shows the plugin's records gets enough of them for a second page."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import Action, command, opening
from plugincompass.checks.explore.forms import Refill
from plugincompass.checks.explore.links import is_own_page
from plugincompass.checks.explore.plans import Steps, variation
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.sample_values import TOKEN

_PAGES = ("paginate_links", "pagination", "'paged'", '"paged"', "OFFSET")
_SECOND_PAGE = "a:is([href$='=2'], [href*='=2&'], [href*='/2/']):is([href*='page'], [href*='pg'])"
_CONTENT = ("#wpbody-content", ".entry-content")
# It makes 64 of each row. A unique key keeps it from copying any.
_COPY_ROWS = """global $wpdb;
foreach ( [ %s ] as $name ) {
    $table = $wpdb->prefix . $name;
    $columns = wp_list_filter( $wpdb->get_results( "DESCRIBE $table" ), [ "Extra" => "" ] );
    $kept = "`" . implode( "`, `", array_column( $columns, "Field" ) ) . "`";
    for ( $round = 0; $round < 6; $round++ ) {
        $wpdb->query( "INSERT IGNORE INTO $table ( $kept ) SELECT $kept FROM $table" );
    }
}"""


@variation
def paging(visit: Visit, site: SiteMap) -> Iterator[Steps]:
    action = visit.action
    tables = dict.fromkeys(one.kind for one in visit.state.records if not one.is_post)
    is_list = visit.is_page and is_own_page(visit) and action.kind != "link" and not action.detail
    is_due = (
        tables
        and is_list
        and TOKEN.search(visit.trace.page.text)
        and site.source.find_text(*_PAGES)
    )
    if is_due and site.is_new("paging", action.label):
        code = _COPY_ROWS % ", ".join(f'"{table}"' for table in tables)
        line = command(f"wp eval {shlex.quote(code)} --skip-plugins")
        yield _turning(visit, Action("copying each row", "other", "forms", line))


def _turning(visit: Visit, copying: Action) -> Steps:
    *way, page = visit.way
    first = yield visit.state.then(
        copying, *way, replace(page, change=Refill("many"), detail=" with many rows")
    )
    selector = ", ".join(f"{part} {_SECOND_PAGE}" for part in _CONTENT)
    if first.trace.page.document.css_first(selector):
        second = opening(f"second page of the {page.label}", "link", "forms", "{link}", page.user)
        takes = {"link": {"selector": selector, "attribute": "href"}}
        yield (
            *first.journey,
            replace(
                second, callback=page.callback, continues=True, takes=takes, change=Refill("many")
            ),
        )
