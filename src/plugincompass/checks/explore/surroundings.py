"""What a site has around the plugin's records once it is in use."""

import shlex
from collections.abc import Iterator

from plugincompass.checks.actions.action import Action, Journey, command, opening
from plugincompass.checks.explore.admin_pages import ROLES
from plugincompass.checks.explore.article import READS_THE_POST, WRITING
from plugincompass.checks.explore.content_types import SAMPLE_TITLE
from plugincompass.checks.explore.media import UPLOADING
from plugincompass.checks.explore.plans import offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.forms.request_texts import texts_of_request
from plugincompass.checks.forms.sample_values import OUR_WORDS
from plugincompass.checks.inventory import Survey
from plugincompass.checks.site.request import ADMINISTRATOR

_LISTS_USERS = ("get_users", "WP_User_Query", "wp_dropdown_users")
_LISTS_IMAGES: tuple[str, ...] = (
    "wp_enqueue_media",
    "=> 'attachment'",
    "= 'attachment'",
    '=> "attachment"',
)
_LISTS_IMAGES += ("get_attached_file", "wp_attachment_is")
_USES_IMAGES = ("post_thumbnail", "wp_get_attachment_", *_LISTS_IMAGES)
_FURNISH = """$image = current( get_posts( [ "post_type" => "attachment", "fields" => "ids" ] ) );
foreach ( get_posts( [ "post_type" => [ %s ] ] ) as $post ) {
    $image && post_type_supports( $post->post_type, "thumbnail" ) && set_post_thumbnail( $post, $image );
    foreach ( array_intersect( get_object_taxonomies( $post ), [ %s ] ) as $taxonomy ) {
        wp_set_object_terms( $post->ID, "%s", $taxonomy );
    }
}"""


def before_records(survey: Survey) -> Journey:
    """Whoever meets a 404 saves the permalinks. That the plugin needs it is a finding of its own."""
    url = "/wp-admin/options-permalink.php"
    flushing = opening("permalink settings", "other", "rewrite-rules", url, ADMINISTRATOR)
    return (flushing,) * bool(survey.front.rules.unstored)


def after_records(survey: Survey, site: SiteMap) -> Journey:
    """Members, a long post, and for each post an image and a term of the plugin's taxonomies."""
    has_image = bool(site.source.find_text(*_USES_IMAGES))
    taxonomies = [f'"{kind.name}"' for kind in survey.front.taxonomies if kind.has_screen]
    kinds = ['"post"', *(f'"{kind.name}"' for kind in survey.front.post_types)]
    code = _FURNISH % (", ".join(kinds), ", ".join(taxonomies), SAMPLE_TITLE)
    line = command(f"wp eval {shlex.quote(code)} --user=admin")
    furnishing = Action("giving posts terms and an image", "other", "content-types", line)
    members = tuple(
        opening("first visit", "other", "roles", "/wp-admin/profile.php", role)
        for role in ROLES * bool(site.source.find_text(*_LISTS_USERS))
    )
    article = (WRITING,) * bool(site.source.find_text(*READS_THE_POST))
    return (
        members + article + (UPLOADING,) * has_image + (furnishing,) * bool(has_image or taxonomies)
    )


def lists_others(site: SiteMap) -> bool:
    """Whether it may have more to show once there are members and images, with no record of its own."""
    return bool(site.source.find_text(*_LISTS_USERS, *_LISTS_IMAGES))


@offering()
def mentions(state: State, _: SiteMap) -> Iterator[Journey]:
    """A plugin that filters content may look there for the names of its records."""
    typed = (
        text for action in state.journey for text in texts_of_request(action.scenario).values()
    )
    words = dict.fromkeys([SAMPLE_TITLE, *filter(OUR_WORDS.fullmatch, typed)])
    if state.records and state.survey.hooked("the_content"):
        content = shlex.quote(f"--post_content=<p>About {', '.join([*words][:20])} and more.</p>")
        line = command(f"wp post update 1 {content} --user=admin")
        post = opening(
            "post that names its records",
            "page",
            "front-pages",
            "/hello-world/",
            may_add_fields=True,
        )
        yield state.then(Action("naming the records in a post", "other", "front-pages", line), post)
