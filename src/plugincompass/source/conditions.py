"""Whether a condition can come out a given way on a site that has only certain names."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import islice

from tree_sitter import Node

from plugincompass.source import tree
from plugincompass.source.branches import conditions_over
from plugincompass.source.definitions import Definitions, Kind, Name
from plugincompass.source.plugin_source import PluginSource, Spot
from plugincompass.source.scopes import NAMES, scopes_of

Outcomes = frozenset[bool]
EITHER = frozenset({True, False})
# It asks about the site in a way that we cannot follow, so neither branch is proved to run.
UNKNOWN: Outcomes = frozenset()

_EXISTS: dict[str, Kind] = {
    "function_exists": "function",
    "is_callable": "function",
    "defined": "constant",
    **dict.fromkeys(("class_exists", "interface_exists", "trait_exists", "enum_exists"), "class"),
}
_ASKS_ABOUT_SITE = re.compile(
    r"method_exists|extension_loaded|version_compare|phpversion|is_(wp|php)_version_compatible"
    r"|is_a|is_subclass_of|get_(called_)?class|get_(template|stylesheet)|wp_get_(theme|wp_version)"
    r"|(post_type|taxonomy|shortcode)_exists|current_theme_supports|php_sapi_name|get_plugins"
)
_NAMES_THE_SITE = re.compile(
    r"PHP_(\w+_)?VERSION(_ID)?|PHP_SAPI|PHP_OS\w*|\$wp_(db_)?version|\$GLOBALS|\$wpdb->use_mysqli"
    r"|__NAMESPACE__|.(active_(sitewide_)?plugins|version|template)."
)
_PLUGIN_FILE = re.compile(r"""['"]([\w.-]+)/[\w.-]+\.php['"]""")
_PHP_FILE = re.compile(r"""([\w.-]+\.php)['"]$""")
_HOLDERS = (
    *("variable_name", "member_access_expression", "scoped_property_access_expression"),
    *("class_constant_access_expression", *NAMES),
)
_DEEPEST = 4
_MOST_NAMESAKES = 8


class Conditions:
    def __init__(
        self,
        source: PluginSource,
        definitions: Definitions,
        has: Callable[[Name], bool],
        fires: Callable[[str], bool],
    ) -> None:
        self._source, self._definitions, self._has, self._fires = source, definitions, has, fires
        self._known: dict[tuple[str, int, int, str], Outcomes] = {}

    def outcomes(self, file: str, node: Node | None, depth: int = 0) -> Outcomes:
        if not node or depth > _DEEPEST:
            return EITHER
        if (key := (file, node.start_byte, node.end_byte, node.type)) not in self._known:
            self._known[key] = EITHER
            self._known[key] = self._judge(file, node, depth)
        return self._known[key]

    def _judge(self, file: str, node: Node, depth: int) -> Outcomes:
        sign = tree.text(node.child_by_field_name("operator")).lower()
        parts = [child for child in node.named_children if child.type != "comment"]
        if node.type in ("parenthesized_expression", "cast_expression") and parts:
            return self.outcomes(file, parts[-1], depth)
        if node.type == "unary_op_expression" and tree.text(node.children[0]) == "!":
            return frozenset(not value for value in self.outcomes(file, parts[-1], depth))
        if sign in ("&&", "and", "||", "or"):
            left, right = (self.outcomes(file, part, depth) for part in (parts[0], parts[-1]))
            settling = sign in ("||", "or")
            return left & {settling} | (right if (not settling) in left else UNKNOWN)
        if sign == "instanceof":
            owner = scopes_of(self._source.plugin.files[file]).class_named(parts[-1])
            return EITHER if owner and self._has(Name("class", owner)) else frozenset({False})
        if node.type in tree.CALLS and (told := self._of_test(file, node)) is not None:
            return told
        if node.end_byte - node.start_byte < 40 and _NAMES_THE_SITE.fullmatch(tree.text(node)):
            is_key = node.parent and node.parent.type != "argument" and node.type in tree.STRINGS
            return EITHER if is_key else UNKNOWN
        if node.type in (*tree.FUNCTIONS, *tree.STRINGS):
            return EITHER
        if node.type in _HOLDERS:
            return self._of_value(file, node, depth)
        if node.type in tree.CALLS:
            if (told := self._of_wrapper(file, node, depth)) != EITHER:
                return told
            parts = [part for part in parts if part.type not in NAMES]
        is_plain = all(self.outcomes(file, part, depth) == EITHER for part in parts)
        return EITHER if is_plain else UNKNOWN

    def _of_test(self, file: str, call: Node) -> Outcomes | None:
        called, first = tree.called_name(call), tree.argument(call, 0)
        if called in _EXISTS:
            if not (text := self._name_in(file, first)) or "::" in text:
                return UNKNOWN
            name = Name(_EXISTS[called], text.lstrip("\\"))
            if not self._has(name):
                return frozenset({False})
            # A constant may be defined later, and the plugin's own names may be about to be.
            is_open = name.kind == "constant" or self._definitions.own.has(name)
            return EITHER if is_open else frozenset({True})
        if called in ("file_exists", "is_file", "is_readable"):
            # A free edition looks for the files of its paid one.
            named = _PHP_FILE.search(tree.text(first))
            files = self._source.plugin.files
            is_absent = named and not any(f"/{one}".endswith(named[1]) for one in files)
            return frozenset({False}) if is_absent else None
        if called in ("did_action", "doing_action", "has_action", "has_filter", "did_filter"):
            return EITHER if self._fires(tree.string_value(first) or "") else frozenset({False})
        is_about_plugins = "plugin_active" in called or (
            called == "in_array" and "active_plugins" in tree.text(call)
        )
        if is_about_plugins:
            slugs: Collection[str] = _PLUGIN_FILE.findall(tree.text(call))
            return frozenset(slug in self._definitions.dependencies for slug in slugs)
        return UNKNOWN if _ASKS_ABOUT_SITE.fullmatch(called) else None

    def _name_in(self, file: str, node: Node | None) -> str | None:
        scopes = scopes_of(self._source.plugin.files[file])
        if node and tree.text(node).endswith("::class"):
            return scopes.class_named(node.children[0])
        if node and re.fullmatch(r"__NAMESPACE__\s*\.\s*'[\w\\]+'", tree.text(node)):
            return scopes.at(node).namespace[:-1] + (tree.string_value(node.children[-1]) or "")
        return tree.string_value(node)

    def _of_wrapper(self, file: str, call: Node, depth: int) -> Outcomes:
        """A function of the plugin's that does the asking."""
        is_function = call.type == "function_call_expression"
        found = [
            spot
            for spot in islice(
                self._source.functions_named(tree.called_name(call)), _MOST_NAMESAKES
            )
            if is_function == (spot.node.type == "function_definition")
        ]
        if tree.text(call.children[0]) in ("$this", "self", "static"):
            found = self._source.functions_in(file, tree.called_name(call)) or found
        for other, function in found:
            returns = list(tree.within(function, "return_statement", stop_at=tree.FUNCTIONS))
            asked = [r.named_children[-1] for r in returns if r.named_children]
            if len(found) == len(asked) == 1 and not self._is_chosen(other, returns[0], depth):
                return self.outcomes(other, asked[0], depth + 1)
            if any(self._depends(other, value, depth) for value in asked):
                return UNKNOWN
        return EITHER

    def _of_value(self, file: str, node: Node, depth: int) -> Outcomes:
        """A variable, property or constant that keeps the answer."""
        given = list(self._values_given(file, node))
        if len(given) == 1 and not self._is_chosen(*given[0], depth):
            return self.outcomes(*given[0], depth + 1)
        return UNKNOWN if any(self._depends(*value, depth) for value in given) else EITHER

    def _values_given(self, file: str, node: Node) -> Iterator[Spot]:
        text = tree.text(node)
        if node.type in NAMES:
            is_own = self._definitions.own.has(Name("constant", text))
            for other, call in self._source.calls_naming(text, "define") if is_own else ():
                yield Spot(other, tree.argument(call, 1) or call)
            return
        is_local = node.type == "variable_name"
        scope = tree.enclosing(node, *(tree.FUNCTIONS[:2] if is_local else ()), "program") or node
        for assignment in tree.find_all(scope, "assignment_expression"):
            if tree.text(assignment.children[0]).partition("[")[0] == text:
                yield Spot(file, assignment.children[-1])

    def _depends(self, file: str, value: Node, depth: int) -> bool:
        return self.outcomes(file, value, depth + 1) != EITHER or self._is_chosen(
            file, value, depth
        )

    def _is_chosen(self, file: str, node: Node, depth: int) -> bool:
        """Whether a question about the site decides if its function gets here."""
        return any(
            self.outcomes(file, condition, depth + 1) != EITHER
            for condition, _ in conditions_over(node, stop_at=tree.FUNCTIONS)
        )
