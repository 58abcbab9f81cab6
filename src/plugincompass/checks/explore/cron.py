"""The plugin's scheduled events."""

import shlex
from collections.abc import Iterator

from plugincompass.checks.actions.action import Action, Journey, command, opening
from plugincompass.checks.explore.plans import offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.registry import check
from plugincompass.source.tree import php_string

_ONLY_THIS_IS_DUE = (
    "$h = %s; $events = current( array_column( _get_cron_array(), $h ) ) ?: [];"
    " _set_cron_array( [ time() - 60 => [ $h => $events ] ] );"
    ' delete_transient( "doing_cron" );'
)


@check("cron", "crash")
@offering()
def cron(state: State, site: SiteMap) -> Iterator[Journey]:
    """Runs each scheduled event through wp-cron.php."""
    hooks = state.survey.hooks
    for hook in state.survey.front.events:
        is_own = hook in hooks or (not hook.startswith("wp_") and any(site.source.strings(hook)))
        if is_own and (state.is_fresh or site.has_more_to_reach(hooks.get(hook))):
            # WP-CLI loads wp-admin's functions, which real cron lacks, so it only makes the event due.
            line = f"wp eval {shlex.quote(_ONLY_THIS_IS_DUE % php_string(hook))} --skip-plugins"
            due = Action(f"making {hook} due", "other", "cron", command(line))
            running = opening(f"cron event {hook}", "other", "cron", "/wp-cron.php", continues=True)
            yield state.then(due, running)
