"""Filters that return nothing, and so wipe out the value that they were given."""

import re

from tree_sitter import Node

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.site.coverage import LiveCoverage
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Callback
from plugincompass.source import tree

FILTER_RETURNS_NOTHING = FindingType(
    "filter_returns_nothing",
    "behaviour",
    "error",
    "A filter that needs a value has a callback that returns none.",
    "Return the value, changed or not.",
)
# WordPress does not tell filters from actions, and null is a fair answer to some filters.
_NEEDS_A_VALUE = re.compile(
    r"the_(content|title|excerpt|posts)|get_the_excerpt|comment_text|render_block|widget_text"
    r"|(body|post)_class|template_include|query_vars|cron_schedules"
    r"|upload_mimes|wp_nav_menu_items|document_title_parts|wp_insert_post_data|preprocess_comment"
    r"|wp_(generate|update)_attachment_metadata|wp_handle_upload(_prefilter)?|wp_mail"
    r"|attachment_fields_to_(edit|save)|(post|page|media|user)_row_actions|bulk_actions-.+"
    r"|plugin_action_links(_.+)?|manage_.+_columns|block_categories_all"
    r"|woocommerce_(payment_gateways|checkout_fields|product_tabs|shipping_methods|package_rates)"
    r"|woocommerce_(available_payment_gateways|(billing|shipping|default_address)_fields)"
    r"|woocommerce_(add_to_cart_validation|add_cart_item|email_classes)|wc_order_statuses"
)


@inspection("filters", "behaviour", when="last")
async def filters(session: AuditSession) -> None:
    """Checks that callbacks on filters that need a value, such as the_content, return one."""
    hooked = {(c.hook, c.file, c.line): c for view in session.survey.views for c in view.hooks}
    for callback in hooked.values():
        if _NEEDS_A_VALUE.fullmatch(callback.hook):
            function = session.source.function_at(callback.file, callback.line)
            if function and (line := _line_without_value(function, callback, session.coverage)):
                message = (
                    f"The callback on {callback.hook} returns nothing, which wipes out that value."
                )
                origin = Origin("plugin", callback.file, line)
                session.report(
                    Fault(FILTER_RETURNS_NOTHING, origin, message, subject=callback.hook)
                )


def _line_without_value(function: Node, callback: Callback, coverage: LiveCoverage) -> int:
    """The function's own if it never returns one, or that of a bare return in a block that ran."""
    if not _may_give_a_value(function):
        return callback.line
    for end in tree.within(function, "return_statement"):
        block, line = end.parent, tree.line_of(end)
        is_bare = all(part.type == "comment" for part in end.named_children)
        is_bare &= tree.enclosing(end, *tree.FUNCTIONS) == function
        if is_bare and block and block.type == "compound_statement":
            is_only_end = len([*tree.within(block, "return_statement")]) == 1 and not _stops(block)
            if is_only_end and coverage.has_reached(callback.file, line):
                return line
    return 0


def _may_give_a_value(function: Node) -> bool:
    """Or end the request, after which none is needed."""
    returns = any(tree.within(function, "return_statement"))
    return function.type == "arrow_function" or returns or _stops(function)


def _stops(code: Node) -> bool:
    names = {tree.text(name).lower() for name in tree.within(code, "name")}
    ends = tree.within(code, "exit_statement", "throw_expression")
    return any(ends) or bool(names & {"exit", "die", "wp_die"})
