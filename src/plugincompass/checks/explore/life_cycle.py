"""Switching the plugin off and on, and the end of its life."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import Action, Journey, command, opening, plugins_link
from plugincompass.checks.explore.plans import Steps, offering, variation
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.registry import check
from plugincompass.checks.rules.reactivation_duplicates import Contents, Reactivated
from plugincompass.checks.site.replies import StoredNames
from plugincompass.checks.site.request import ADMINISTRATOR, AJAX_URL, DASHBOARD
from plugincompass.findings.policy import Doubt
from plugincompass.source.tree import php_string

_NOT_THE_PLUGINS = (
    "_transient_",
    "_site_transient_",
    "uninstall_plugins",
    "rewrite_rules",
    "wp_",
    "do_pings",
)
# As the Plugins screen does it, within wp-admin and without deleting the files.
_UNINSTALL = 'defined( "WP_ADMIN" ) || define( "WP_ADMIN", true ); uninstall_plugin( %s );'


def switching(verb: str, label: str, check: str, site: SiteMap) -> Action:
    plugin = site.source.plugin
    is_for_all = "Network" in plugin.headers or "multisite" in site.asked_for
    link = plugins_link(verb, plugin.basename, is_network_wide=site.is_multisite and is_for_all)
    return Action(label, "other", check, link)


def _asking(call: str, check: str) -> Action:
    return opening(f"the site's {call}", "other", check, AJAX_URL, asks=call)


@check("removal", "crash")
@offering()
def removal(state: State, site: SiteMap) -> Iterator[Steps]:
    """Deactivates the plugin, activates it under WP-CLI, uninstalls it and lists what is left."""
    if state.is_fresh:
        yield _removing(site)


def _uninstalling(site: SiteMap) -> Action:
    code = _UNINSTALL % php_string(site.source.plugin.basename)
    line = command(f"wp eval {shlex.quote(code)} --user=admin")
    return Action("uninstall", "other", "removal", line, continues=True)


@variation
def thorough_removal(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """Many plugins remove their data only if a box was ticked, which no other journey does."""
    action = visit.action
    fields = action.form.form.fields if action.form and not action.change else {}
    boxes = {n: True for n, c in fields.items() if c[0].kind == "checkbox" and "uninstall" in n}
    if boxes and visit.trace.is_sound and site.is_new("thorough removal"):
        ticking = action.with_keys(fields=action.scenario.get("fields", {}) | boxes)
        yield (
            *visit.journey[:-1],
            replace(ticking, alternatives=()),
            switching("deactivate", "deactivation", "removal", site),
            replace(_uninstalling(site), detail=" with its data"),
        )


def _removing(site: SiteMap) -> Steps:
    off = switching("deactivate", "deactivation", "removal", site)
    if not (yield (off,)).trace.is_sound:
        site.skip("activation under WP-CLI, uninstall", "it was not deactivated")
        return
    activating = command("wp plugin activate {plugin_slug}")
    yield (
        off,
        Action("activation under WP-CLI", "other", "removal", activating, doubt=Doubt.ONLY_IN_CLI),
    )
    journey: Journey = (off, _uninstalling(site))
    if (
        site.source.find_text("register_uninstall_hook")
        or "uninstall.php" in site.source.plugin.files
    ):
        yield journey
    else:
        journey = (off,)
    left = (yield (*journey, _asking("state", "removal"))).trace.page.reply(StoredNames)
    site.report.leftovers = [
        f"{kind} {name}"
        for kind, names in (left.names if left else {}).items()
        for name in sorted(set(names))
        if name not in site.stored_before[kind] and not name.startswith(_NOT_THE_PLUGINS)
        if kind != "option" or name in site.observed.added_options
    ][:200]


@check("reactivation", "behaviour")
@offering()
def reactivation(state: State, site: SiteMap) -> Iterator[Steps]:
    """Switches the plugin off and on, and looks for pages, posts, terms and rows that doubled."""
    if state.is_fresh:
        yield _reactivating(site)


def _reactivating(site: SiteMap) -> Steps:
    check, asking = "reactivation", _asking("contents", "reactivation")
    visits = (
        opening("dashboard", "page", check, DASHBOARD.url, ADMINISTRATOR),
        opening("front page", "page", check, "/"),
    )
    on = replace(switching("activate", "reactivation", check, site), continues=True)
    journey = (switching("deactivate", "deactivation", check, site), on)
    if (yield journey).trace.is_sound and (before := (yield (asking,)).trace.page.reply(Contents)):
        yield (*journey, *visits, replace(asking, change=Reactivated(before, visits)))
