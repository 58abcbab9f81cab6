"""Rewrite rules that are not stored, or that set a variable which WordPress drops.

The rules that the site has without the plugin are left out. The control opens the plugin's own
screens first, since whoever makes the content that the rules serve has passed through those.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import parse_qs

from plugincompass.checks.actions.action import Change, Journey
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.inventory import Inventory, Rules
from plugincompass.checks.rules.rule import Control, Suspicion, rule
from plugincompass.checks.url_patterns import sample_path
from plugincompass.findings import types
from plugincompass.findings.blame import first_origin
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.policy import Doubt
from plugincompass.source import tree
from plugincompass.source.call_graph import function_around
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
_HAS_RULE = "isset( get_option( 'rewrite_rules' )[ %s ] )"
_HAS_VARIABLE = "in_array( %s, apply_filters( 'query_vars', $GLOBALS['wp']->public_query_vars ) )"


@dataclass(frozen=True)
class RulesListing(Change):
    without_plugin: Rules
    own_screens: Journey


@rule(RulesListing)
def rewrite_rules(trace: Trace) -> Iterator[Suspicion]:
    listing, rules, source = trace.action.change, _rules_in(trace), trace.source
    assert isinstance(listing, RulesListing)
    own = {r: target for r, target in rules.added.items() if r not in listing.without_plugin.added}
    if unstored := [one for one in rules.unstored if one not in listing.without_plugin.unstored]:
        first = min(unstored, key=lambda one: (one not in own, len(one)))
        path = sample_path(first, lambda word: any(source.strings(word))) or first
        origin = first_origin(_registering(path, source)) or trace.blame.main_file
        message = (
            f"/{path} answers 404: its rewrite rule is not in the stored table after activation."
        )

        def doubt_from(control: Trace) -> Doubt | None:
            is_listed = control.page.reply(Inventory)
            return (
                Doubt.STORED_LATER
                if is_listed and first not in _rules_in(control).unstored
                else None
            )

        control = Control((*listing.own_screens, *trace.journey), doubt_from)
        yield Suspicion(
            Fault(types.REWRITE_NOT_FLUSHED, origin, message),
            [control],
            _asserting(_HAS_RULE, first),
        )
    for name in dict.fromkeys(
        name for target in own.values() for name in parse_qs(target.partition("?")[2])
    ):
        if name not in rules.query_vars and (reader := first_origin(_reads(name, source))):
            message = (
                f"A rewrite rule sets '{name}', which WordPress drops: it is not a query variable."
            )
            fault = Fault(QUERY_VAR_UNKNOWN, reader, message, subject=name)
            yield Suspicion(fault, proof=_asserting(_HAS_VARIABLE, name))


def _registering(path: str, source: PluginSource) -> list[Spot]:
    """The calls that name the path's first word: themselves, by a constant, or in their function."""
    calls = list(source.calls(*REWRITE_REGISTRARS))
    word = next(iter(re.findall(r"[\w-]{3,}", path)), "")
    declared = (tree.enclosing(spot.node, "const_element") for spot in source.strings(word))
    constants = {tree.text(one.named_children[0]) for one in declared if one}
    whole_word = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])")

    def has_it_before(call: Spot) -> bool:
        same = (
            one for one in source.strings(word) if function_around(one) == function_around(call)
        )
        starts = [one.node.start_byte for one in same]
        return bool(starts) and max(starts) < call.node.start_byte

    return (
        [call for call in calls if whole_word.search(tree.text(call.node))]
        or [
            c for c in calls if tree.text(tree.argument(c.node, 0)).rpartition("::")[2] in constants
        ]
        or [*filter(has_it_before, calls)]
        or calls
    )


def _rules_in(trace: Trace) -> Rules:
    return (trace.page.reply(Inventory) or Inventory()).rules


def _asserting(test: str, name: str) -> dict[str, str]:
    code = f"{test % php_string(name)} || WP_CLI::error( 'It is not there.' );"
    return {"wp_cli_command": f"wp eval {shlex.quote(code)}"}


def _reads(name: str, source: PluginSource) -> Iterator[Spot]:
    yield from source.calls_naming(name, "get_query_var")
    for spot in source.strings(name):
        lookup = spot.node.parent
        is_lookup = lookup and lookup.type == "subscript_expression"
        if lookup and is_lookup and tree.text(lookup.children[0]).endswith("query_vars"):
            yield spot
