"""Filters that return nothing, and so wipe out the value that they were given."""

import re

from tree_sitter import Node

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.source import tree

FILTER_RETURNS_NOTHING = FindingType(
    "filter_returns_nothing",
    "behaviour",
    "error",
    "A filter that needs a value has a callback with no return.",
    "Return the value, changed or not.",
)
# WordPress does not tell filters from actions, and null is a fair answer to some filters.
_NEEDS_A_VALUE = re.compile(
    r"the_(content|title|excerpt|posts)|get_the_excerpt|comment_text|render_block|widget_text"
    r"|(body|post)_class|template_include|query_vars|cron_schedules"
    r"|upload_mimes|wp_nav_menu_items|document_title_parts|wp_insert_post_data|preprocess_comment"
    r"|plugin_action_links(_.+)?|manage_.+_columns|block_categories_all"
    r"|woocommerce_(payment_gateways|checkout_fields|product_tabs|shipping_methods|package_rates)"
    r"|woocommerce_(available_payment_gateways|(billing|shipping|default_address)_fields)"
    r"|woocommerce_(add_to_cart_validation|add_cart_item|email_classes)|wc_order_statuses"
)


@inspection("filters", "behaviour")
async def filters(session: AuditSession) -> None:
    """Checks that callbacks on filters that need a value, such as the_content, return one."""
    hooked = {(c.hook, c.file, c.line): c for view in session.survey.views for c in view.hooks}
    for callback in hooked.values():
        if _NEEDS_A_VALUE.fullmatch(callback.hook):
            function = session.source.function_at(callback.file, callback.line)
            if function and not _may_give_a_value(function):
                message = (
                    f"The callback on {callback.hook} returns nothing, which wipes out that value."
                )
                origin = session.blame.of_callback(callback)
                session.report(
                    Fault(FILTER_RETURNS_NOTHING, origin, message, subject=callback.hook)
                )


def _may_give_a_value(function: Node) -> bool:
    """Or end the request, after which none is needed."""
    ends = tree.within(function, "return_statement", "exit_statement", "throw_expression")
    names = {tree.text(name).lower() for name in tree.within(function, "name")}
    return function.type == "arrow_function" or any(ends) or bool(names & {"exit", "die", "wp_die"})
