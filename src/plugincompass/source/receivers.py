"""The class of the object that a method is called on, where the source leaves no doubt."""

from collections import defaultdict
from typing import NamedTuple

from tree_sitter import Node

from plugincompass.source import tree
from plugincompass.source.scopes import CLASS_LIKE, NAMES, Scopes

_GLOBALS = {"$wpdb": "wpdb", "$wp_query": "WP_Query", "$wp_rewrite": "WP_Rewrite"}
_FACTORIES = {
    "get_post": "WP_Post",
    "get_role": "WP_Role",
    "get_current_screen": "WP_Screen",
    "wp_get_theme": "WP_Theme",
    "wp_roles": "WP_Roles",
    "wp_scripts": "WP_Scripts",
    "wp_styles": "WP_Styles",
    "wp_timezone": "DateTimeZone",
    "current_datetime": "DateTimeImmutable",
    "wc_get_order": "WC_Abstract_Order",
    "wc_get_product": "WC_Product",
}
_PARAMETERS = ("simple_parameter", "property_promotion_parameter")
# Places that cannot give a variable an object of another class.
_READS = (
    *tree.METHOD_CALLS,
    *("member_access_expression", "nullsafe_member_access_expression", "return_statement"),
    *("binary_expression", "unary_op_expression", "parenthesized_expression", "encapsed_string"),
    *("conditional_expression", "array_element_initializer", "argument", "heredoc_body"),
)


class Receiver(NamedTuple):
    name: str
    # False if it may be of a subclass.
    is_exact: bool


class Receivers:
    """Those of one file."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._mentions: dict[tuple[int, str], dict[str, list[Node]]] = {}
        self._known: dict[tuple[int, str], Receiver | None] = {}

    def of(self, node: Node) -> Receiver | None:
        match node.type:
            case "parenthesized_expression":
                return self.of(node.named_children[0])
            case "object_creation_expression":
                created = node.named_children[0]
                return self._named(created, is_exact=tree.text(created) != "static")
            case "function_call_expression":
                name = _FACTORIES.get(tree.text(node.children[0]).lstrip("\\"))
                return Receiver(name, False) if name else None
            case "variable_name" if tree.text(node) == "$this":
                return self._named(node, is_exact=False)
            case "variable_name":
                return self._held(node, tree.enclosing(node, *tree.FUNCTIONS, "program"))
            case "member_access_expression" if tree.text(node.children[0]) == "$this":
                return self._held(node, tree.enclosing(node, *CLASS_LIKE))
        return None

    def _named(self, node: Node, *, is_exact: bool) -> Receiver | None:
        name = self._scopes.class_named(node)
        return Receiver(name, is_exact) if name else None

    def _typed(self, declaration: Node) -> Receiver | None:
        hint = declaration.child_by_field_name("type")
        while hint and hint.type in ("optional_type", "named_type"):
            hint = hint.named_children[0] if hint.named_children else None
        return self._named(hint, is_exact=False) if hint and hint.type in NAMES else None

    def _held(self, node: Node, scope: Node | None) -> Receiver | None:
        if not scope:
            return None
        if (key := (scope.id, tree.text(node))) not in self._known:
            # Meanwhile, so that `$a = $a` ends.
            self._known[key] = None
            find = self._in_variable if node.type == "variable_name" else self._in_property
            self._known[key] = find(key[1], scope)
        return self._known[key]

    def _mentions_of(self, text: str, scope: Node, kind: str) -> list[Node]:
        if (scope.id, kind) not in self._mentions:
            found = self._mentions[scope.id, kind] = defaultdict(list)
            for node in tree.find_all(scope, kind):
                if node.end_byte - node.start_byte < 100:
                    found[tree.text(node)].append(node)
        return self._mentions[scope.id, kind][text]

    def _in_variable(self, text: str, scope: Node) -> Receiver | None:
        given: set[Receiver | None] = set()
        for mention in self._mentions_of(text, scope, "variable_name"):
            parent = mention.parent or mention
            if parent.type == "global_declaration":
                given.add(Receiver(_GLOBALS[text], False) if text in _GLOBALS else None)
            elif parent.type in _PARAMETERS:
                given.add(self._typed(parent))
            elif parent.type == "assignment_expression":
                if parent.children[0] == mention:
                    given.add(self.of(parent.children[-1]))
            elif parent.type not in _READS or _is_narrowed(parent):
                return None
        return given.pop() if len(given) == 1 else None

    def _in_property(self, text: str, owner: Node) -> Receiver | None:
        mentions = self._mentions_of(text, owner, "member_access_expression")
        parents = [mention.parent or mention for mention in mentions]
        if any(map(_is_narrowed, parents)):
            return None
        for variable in self._mentions_of("$" + text.partition("->")[2], owner, "variable_name"):
            declaration = variable.parent or variable
            if declaration.type == "property_element":
                declaration = declaration.parent or declaration
            elif declaration.type != "property_promotion_parameter":
                continue
            if declaration.child_by_field_name("type"):
                return self._typed(declaration)
            if tree.text(declaration).startswith("private"):
                given = {
                    self.of(parent.children[-1])
                    for parent in parents
                    if parent.type.endswith("assignment_expression")
                    and tree.text(parent.children[0]) == text
                }
                return given.pop() if len(given) == 1 else None
        return None


def _is_narrowed(parent: Node) -> bool:
    return tree.text(parent.child_by_field_name("operator")) == "instanceof"
