"""Filters that return nothing, and so wipe out the value that they were given."""

import re
from collections.abc import Iterator

from plugincompass.checks.audit.inventory import Survey
from plugincompass.findings.blame import Blame
from plugincompass.models.result import Finding

# WordPress does not tell filters from actions, and null is a fair answer to some filters.
_NEEDS_A_VALUE = re.compile(
    r"the_(content|title|excerpt|posts)|get_the_excerpt|comment_text|render_block|widget_text"
    r"|(body|post)_class|template_include|query_vars|cron_schedules"
    r"|upload_mimes|wp_nav_menu_items|document_title_parts|wp_insert_post_data|preprocess_comment"
    r"|plugin_action_links(_.+)?|manage_.+_columns|block_categories_all"
    r"|woocommerce_(payment_gateways|checkout_fields|product_tabs|shipping_methods)"
)
_MAY_GIVE_ONE = re.compile(rb"\b(return|fn|exit|die|wp_die|throw)\b", re.I)


def filters_without_return(survey: Survey, blame: Blame) -> Iterator[Finding]:
    hooked = {(c.hook, c.file, c.line): c for view in survey.views for c in view.hooks}
    for callback in hooked.values():
        origin = blame.of_callback(vars(callback))
        if not (_NEEDS_A_VALUE.fullmatch(callback.hook) and origin.file in blame.plugin.files):
            continue
        lines = blame.plugin.files[str(origin.file)].split(b"\n")
        code = b"\n".join(lines[callback.line - 1 : callback.last_line])
        # For an inherited method these lines are its class's, and say nothing of it.
        if re.search(rb"\bfunction\b", code.partition(b"\n")[0]) and not _MAY_GIVE_ONE.search(code):
            yield origin.finding(
                "filter_returns_nothing",
                f"The callback on {callback.hook} returns nothing, which wipes out that value.",
                "Return the value, changed or not.",
            )
