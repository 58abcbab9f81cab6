"""Code that treats an order as a post, which it is not under HPOS, and data that an order loses."""

import re
import shlex
from collections.abc import Iterator

from tree_sitter import Node

from plugincompass.checks.actions.store.facts import StoredOrder
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.inventory import Survey
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.checks.rules.saved_values import VALUE_LOST
from plugincompass.findings.blame import first_origin
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Write
from plugincompass.source import tree
from plugincompass.source.plugin_source import PluginSource, Spot, is_own_code

HPOS_UNSUPPORTED = FindingType(
    "hpos_unsupported",
    "compatibility",
    "warning",
    "The plugin treats an order as a post. With High-Performance Order Storage, which new stores "
    "have, that code finds nothing or never runs.",
    "Use `wc_get_order()`, `wc_get_orders()` and the order's own methods, and add to the screen "
    "`wc_get_page_screen_id( 'shop-order' )`.",
)
_KNOWS_BOTH = ("custom_orders_table_usage_is_enabled", "OrderUtil")
_KNOWS_THE_SCREEN = ("wc-orders", "wc_get_page_screen_id", "woocommerce_shop_order_list_table")
_OLD_HOOKS = (
    "manage_edit-shop_order_columns",
    "manage_shop_order_posts_columns",
    "manage_shop_order_posts_custom_column",
    "bulk_actions-edit-shop_order",
    "add_meta_boxes_shop_order",
)
_ORDERS_OWN_KEY = re.compile(
    r"_(billing|shipping)_(first_name|last_name|company|address_[12]|city|state|postcode|country"
    r"|email|phone)|_order_(total|key|currency|tax|shipping)|_customer_user|_payment_method(_title)?"
)
_LEAVING = ("return_statement", "exit_statement", "throw_expression", "continue_statement")


@rule()
def order_data(trace: Trace) -> Iterator[Suspicion]:
    purchase = next((one.output.purchase for one in trace.history if one.output.purchase), None)
    if purchase and purchase.order_id and trace.is_sound and not purchase.store.refuses_hpos:
        yield from map(Suspicion, _reads_as_post(trace, purchase.order))
        yield from _lost_data(trace, purchase.order) if trace.output.purchase else ()


def old_screen_uses(source: PluginSource, survey: Survey) -> Iterator[Fault]:
    if source.find_text(*_KNOWS_THE_SCREEN, *_KNOWS_BOTH):
        return
    hooks = [survey.hooks[hook] for hook in _OLD_HOOKS if hook in survey.hooks]
    for hook in hooks[:1]:
        message = f"{hook.hook} never fires under HPOS, so the plugin adds nothing to the orders."
        origin = first_origin(source.strings(hook.hook)) or Origin("plugin", hook.file, hook.line)
        yield Fault(HPOS_UNSUPPORTED, origin, message, subject=hook.hook)
    for spot in source.calls_naming("shop_order", "add_meta_box"):
        screen = tree.argument(spot.node, 3)
        if tree.string_value(screen) == "shop_order" and is_own_code(spot.file):
            message = "This meta box is for the screen shop_order, so under HPOS it is never shown."
            yield Fault(HPOS_UNSUPPORTED, _at(spot), message, subject="box")


def _reads_as_post(trace: Trace, order: StoredOrder) -> Iterator[Fault]:
    source = trace.source
    if not order.is_hpos or source.find_text(*_KNOWS_BOTH):
        return
    for spot in source.calls("get_post_meta"):
        key = tree.string_value(tree.argument(spot.node, 1)) or ""
        is_orders = key in order.meta and "order" in _code_around(spot.node).lower()
        is_missed = (is_orders or _ORDERS_OWN_KEY.fullmatch(key)) and key not in order.post_meta
        has_other_way = re.search(rf"->get_meta\(|->get{re.escape(key)}\(", _code_around(spot.node))
        is_products = re.search("product|variation", tree.text(tree.argument(spot.node, 0)))
        if is_missed and not (has_other_way or is_products) and _has_run(trace, spot):
            message = f"get_post_meta() does not find an order's '{key}' under HPOS."
            yield Fault(HPOS_UNSUPPORTED, _at(spot), message, subject=key)
    for spot in source.strings("shop_order"):
        pair = tree.text(spot.node.parent)
        is_query = re.match(r"""['"]post_type['"]\s*=>""", pair)
        is_sent = re.search("get_posts|WP_Query", _code_around(spot.node))
        if is_query and is_sent and _has_run(trace, spot):
            message = "A query for posts of the type shop_order finds no orders under HPOS."
            yield Fault(HPOS_UNSUPPORTED, _at(spot), message, subject="query")


def _lost_data(trace: Trace, order: StoredOrder) -> Iterator[Suspicion]:
    """What the plugin put on the order in these requests, and the order does not hold."""
    source = trace.source
    if not order.is_hpos:
        return
    written = "\n".join(w.query for w in trace.records.of(Write) if w.table.startswith("wc_orders"))
    for spot, key in _meta_calls(source, "update_meta_data", "add_meta_data"):
        is_on_order = tree.text(spot.node.child_by_field_name("object")) == "$order"
        is_absent = key not in order.meta and key not in written
        is_property = re.match(r"_(billing|shipping|order|transaction|payment|customer|date)_", key)
        is_removed = any(other == key for _, other in _meta_calls(source, "delete_meta_data"))
        is_lost = is_on_order and is_absent and not (is_property or is_removed)
        if is_lost and "->save" not in _code_around(spot.node) and _has_run(trace, spot):
            message = f"'{key}' is set on the order and never saved, so the order does not have it."
            yield _lost(spot, key, message, "Call $order->save() afterwards.")
    read = {key for _, key in _meta_calls(source, "get_meta")}
    for key in sorted(read & {*order.post_meta} - {*order.meta}):
        writing = source.calls_naming(key, "update_post_meta", "add_post_meta")
        if not any(source.calls_naming(key, "get_post_meta")) and (write := next(writing, None)):
            message = f"'{key}' is stored as post meta, where get_meta() does not look under HPOS."
            yield _lost(write, key, message, "Use $order->update_meta_data(), and save.")


def _lost(spot: Spot, key: str, message: str, hint: str) -> Suspicion:
    code = f"exit( wc_get_order( {{order_id}} )->meta_exists( {tree.php_string(key)} ) ? 0 : 1 );"
    proof = {"wp_cli_command": f"wp eval {shlex.quote(code)}"}
    return Suspicion(Fault(VALUE_LOST, _at(spot), message, hint, key), proof=proof)


def _meta_calls(source: PluginSource, *methods: str) -> Iterator[tuple[Spot, str]]:
    for method in methods:
        for file, name in source.identifiers(method):
            call = name.parent
            is_call = call and call.type in tree.METHOD_CALLS
            if call and is_call and (key := tree.string_value(tree.argument(call, 0))):
                yield Spot(file, call), key


def _has_run(trace: Trace, spot: Spot) -> bool:
    """Its block has run, and none that may have left the function before it."""

    def in_reached_block(node: Node) -> bool:
        return trace.coverage.has_entered(trace.records, spot.file, tree.line_of(node))

    statement, function = tree.statement_of(spot.node), tree.enclosing(spot.node, *tree.FUNCTIONS)
    # A branch without braces has no block of its own.
    is_conditional = statement.type == "if_statement" and not (
        (test := statement.child_by_field_name("condition")) and spot.node.end_byte <= test.end_byte
    )
    exits = tree.within(function, *_LEAVING) if function else ()
    has_left = any(n.end_byte < spot.node.start_byte and in_reached_block(n) for n in exits)
    return in_reached_block(spot.node) and not (is_conditional or has_left)


def _code_around(node: Node) -> str:
    return tree.text(tree.enclosing(node, *tree.FUNCTIONS) or tree.statement_of(node))


def _at(spot: Spot) -> Origin:
    return Origin("plugin", spot.file, spot.line)
