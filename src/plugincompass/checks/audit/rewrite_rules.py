"""The plugin's own URLs."""

import re
import shlex
from collections.abc import Iterator
from urllib.parse import parse_qs

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.inventory import Inventory, Rules
from plugincompass.checks.registry import check
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import ADMINISTRATOR, Request
from plugincompass.checks.site.retelling import command
from plugincompass.checks.url_patterns import sample_path
from plugincompass.findings import types
from plugincompass.findings.blame import Blame, first_origin
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.source import tree
from plugincompass.source.plugin_source import PluginSource, Spot
from plugincompass.source.tree import php_string
from plugincompass.source.wordpress import REWRITE_REGISTRARS

QUERY_VAR_UNKNOWN = FindingType(
    "query_var_unknown",
    "behaviour",
    "error",
    "A rewrite rule sets a variable that the plugin reads and WordPress drops.",
    "Add it in the query_vars filter, or with add_rewrite_tag().",
)
_HAS_RULE = "isset( get_option( 'rewrite_rules' )[ %s ] ) || WP_CLI::error( 'It is not stored.' );"


@check("rewrite-rules", "behaviour")
async def rewrite_rules(session: AuditSession) -> None:
    """Checks that the plugin's rewrite rules are stored, and requests a URL for up to 12 of them."""
    rules = session.survey.front.rules
    asking = Request("/robots.txt").with_call("inventory", with_rules=True)
    bare_site = (await session.unjudged(without_plugin=True).request(asking)).reply(Inventory)
    without = bare_site.rules if bare_site else Rules()
    own = {rule: target for rule, target in rules.added.items() if rule not in without.added}
    if unstored := [rule for rule in rules.unstored if rule not in without.unstored]:
        fault = _not_flushed(unstored, own, session.blame)
        if await _are_stored_after_own_screens(session, unstored):
            fault.severity = "warning"
            fault.message += " They are stored only once one of its screens is opened."
        session.report(fault)
    for rule in session.at_most(12, sorted(own, key=len), "rewrite rules"):
        if unknown := _unknown_variable(own[rule], rules, session.source):
            session.report(unknown)
        if not (path := sample_path(rule)):
            session.skip(f"rewrite rule {rule}", "no URL could be guessed")
        elif rule not in unstored and not re.search(r"feed=|paged=", own[rule]):
            request = Request(f"/{path}")
            await session.visit(
                f"rewrite rule /{path}", request, evidence.bare_call(session.source)
            )
            session.add_own_page(request)


async def _are_stored_after_own_screens(session: AuditSession, unstored: list[str]) -> bool:
    """Whoever makes the content that they serve has then passed through those screens."""
    survey, step = session.survey, session.unjudged()
    if not any(session.source.calls("flush_rewrite_rules", "delete_option")) and not any(
        session.source.identifiers("flush_rules")
    ):
        return False
    screens = [
        f"/wp-admin/post-new.php?post_type={t.name}"
        for t in survey.front.post_types
        if t.has_screen
    ]
    screens += [
        f"/wp-admin/edit-tags.php?taxonomy={t.name}"
        for t in survey.front.taxonomies
        if t.has_screen
    ]
    for url in [*screens[:4], *survey.own_menu_links[:2]]:
        await step.request(Request(url, user=ADMINISTRATOR))
    now = (await step.request(Request("/").with_call("inventory", with_rules=True))).reply(
        Inventory
    )
    return bool(now and not set(now.rules.unstored) & set(unstored))


def _not_flushed(unstored: list[str], own: dict[str, str], blame: Blame) -> Fault:
    rule = min(unstored, key=lambda rule: (rule not in own, len(rule)))
    word = next(iter(re.findall(r"[\w-]{3,}", rule)), "")
    registering = list(blame.source.calls(*REWRITE_REGISTRARS))
    by_name = [spot for spot in registering if word in tree.text(spot.node)]
    return Fault(
        types.REWRITE_NOT_FLUSHED,
        first_origin(by_name or registering) or blame.main_file,
        f"/{sample_path(rule) or rule} answers 404: the plugin's rewrite rules are not in the "
        "stored table after activation.",
        reproduce=[
            command("The rules are stored", f"wp eval {shlex.quote(_HAS_RULE % php_string(rule))}")
        ],
    )


def _unknown_variable(target: str, rules: Rules, source: PluginSource) -> Fault | None:
    for name in parse_qs(target.partition("?")[2]):
        if name not in rules.query_vars and (origin := first_origin(_reads(name, source))):
            message = (
                f"A rewrite rule sets '{name}', which WordPress drops: it is not a query variable."
            )
            return Fault(QUERY_VAR_UNKNOWN, origin, message, subject=name)
    return None


def _reads(name: str, source: PluginSource) -> Iterator[Spot]:
    yield from source.calls_naming(name, "get_query_var")
    for spot in source.strings(name):
        lookup = spot.node.parent
        is_lookup = lookup and lookup.type == "subscript_expression"
        if lookup and is_lookup and tree.text(lookup.children[0]).endswith("query_vars"):
            yield spot
