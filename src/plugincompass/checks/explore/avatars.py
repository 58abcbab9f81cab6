"""Pages with avatars, which a test site does not show by itself, since they come from another host."""

from collections.abc import Iterator

from plugincompass.checks.actions.action import Action, Journey, command, opening
from plugincompass.checks.explore.plans import offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS

_CHECK = "front-pages"
_SHOWING = Action("showing avatars", "other", _CHECK, command("wp option update show_avatars 1"))
# WordPress names a person by a comment, an id or an address, as the page has it.
_PAGES = (
    ("post", "/hello-world/", ANONYMOUS),
    ("users list", "/wp-admin/users.php", ADMINISTRATOR),
    ("discussion settings", "/wp-admin/options-discussion.php", ADMINISTRATOR),
)


@offering()
def avatars(state: State, _: SiteMap) -> Iterator[Journey]:
    if state.survey.hooked("(pre_)?get_avatar(_url|_data)?|avatar_defaults"):
        for name, url, user in _PAGES:
            yield state.then(_SHOWING, opening(f"{name} with avatars", "other", _CHECK, url, user))
