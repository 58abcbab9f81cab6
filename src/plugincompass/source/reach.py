"""Whether a place in the plugin can run on a site that has only certain names and hooks."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from itertools import islice

from tree_sitter import Node

from plugincompass.source import tree
from plugincompass.source.branches import conditions_over, leaves
from plugincompass.source.conditions import Conditions
from plugincompass.source.definitions import Definitions, Name
from plugincompass.source.plugin_source import PluginSource, Spot, is_own_code
from plugincompass.source.references import INCLUDES, References
from plugincompass.source.scopes import NAMES, Scopes, scopes_of

HOOKING = ("add_action", "add_filter")
_FIRING = re.compile(r"(do_action|apply_filters)\w*|(wp|as)_(schedule|enqueue)_\w+")
_OUTSIDE = re.compile(r"WP_(PLUGIN|CONTENT)_DIR|_directory\(|WPMU_PLUGIN_DIR|autoload|\.phar")
_MOST_WAYS = 12
# For each question, so that the cost stays in proportion to the source.
_MOST_STEPS = 40


class Way(IntEnum):
    # Every way to it passes a test for something that the site lacks, or another plugin's hook.
    GUARDED = 0
    # Nothing was seen to lead there.
    UNSEEN = 1
    OPEN = 2


class Reach:
    def __init__(
        self,
        source: PluginSource,
        definitions: Definitions,
        has: Callable[[Name], bool] | None = None,
        fires: Callable[[str], bool] | None = None,
    ) -> None:
        self._source, self._definitions = source, definitions
        self._has = has or definitions.has
        self._fires = fires or (lambda hook: bool(definitions.all.hook(hook)))
        self._conditions = Conditions(source, definitions, self._has, self._fires)
        self._references = References(source)
        self._known: dict[tuple[object, ...], Way] = {}
        self._depth = self._steps = 0

    def of(self, spot: Spot) -> Way:
        file, node = spot
        if not is_own_code(file):
            return Way.UNSEEN
        if self._is_guarded_in_file(spot):
            return Way.GUARDED
        way, outer = Way.OPEN, node
        while way and (parent := outer.parent):
            if parent.type in tree.FUNCTIONS and self._takes_absent_class(file, parent):
                return Way.GUARDED
            if parent.type in ("function_definition", "method_declaration"):
                return min(way, self._of_function(Spot(file, parent)))
            if parent.type in tree.CLASSES and not any(self._references.includes_of(file)):
                return min(way, self._of_class(Spot(file, parent)))
            if outer.type == "arguments" and self._is_handed_over(node, outer):
                way = min(way, self._of_callback(file, parent))
            outer = parent
        return way and min(way, self.of_file(file))

    def of_file(self, file: str) -> Way:
        if file in (self._source.plugin.main_file, "uninstall.php"):
            return Way.OPEN

        def find() -> Way:
            if includes := list(islice(self._references.includes_of(file), _MOST_WAYS)):
                return self._best(includes)
            classes = tree.find_all(self._source.root(file), *tree.CLASSES)
            if classes:
                return max(self._of_class(Spot(file, declared)) for declared in classes)
            return Way.UNSEEN if self._references.may_be_loaded(file) else Way.GUARDED

        return self._once((file,), find)

    def _once(self, key: tuple[object, ...], find: Callable[[], Way]) -> Way:
        if key not in self._known:
            self._steps = self._steps + 1 if self._depth else 0
            if self._steps > _MOST_STEPS:
                return Way.UNSEEN
            # Meanwhile, since a circle opens no way.
            self._known[key] = Way.GUARDED
            self._depth += 1
            try:
                self._known[key] = find()
            finally:
                self._depth -= 1
        return self._known[key]

    def _best(self, spots: Iterable[Spot]) -> Way:
        best = None
        for spot in islice(spots, _MOST_WAYS):
            if (best := max(best or Way.GUARDED, self.of(spot))) is Way.OPEN:
                break
            if best and self._steps > _MOST_STEPS:
                break
        return Way.UNSEEN if best is None else best

    def _scopes(self, file: str) -> Scopes:
        return scopes_of(self._source.plugin.files[file])

    def _is_guarded_in_file(self, spot: Spot) -> bool:
        file, node = spot
        if any(v not in self._conditions.outcomes(file, c) for c, v in conditions_over(node)):
            return True
        attempt = node
        while outer := tree.enclosing(attempt, "try_statement"):
            caught = (tree.text(c.child_by_field_name("type")) for c in outer.named_children)
            if any(re.search(r"\b(Throwable|Error)\b", names) for names in caught):
                return True
            attempt = outer
        function = tree.enclosing(node, *tree.FUNCTIONS, "program") or node
        for earlier in tree.find_all(function, *INCLUDES, "expression_statement"):
            if earlier.end_byte > node.start_byte:
                continue
            if earlier.type in INCLUDES:
                if function.type != "program" and _OUTSIDE.search(tree.text(earlier)):
                    return True
            elif earlier.children[0].type in tree.CALLS and self._stops(earlier.children[0]):
                return True
        return False

    def _stops(self, call: Node) -> bool:
        """A call of a function that ends the request when the site lacks something."""
        for other, function in islice(self._source.functions_named(tree.called_name(call)), 3):
            body = function.child_by_field_name("body")
            for test in body.named_children if body else ():
                branch = test.child_by_field_name("body") if test.type == "if_statement" else None
                if leaves(branch) and "return" not in tree.text(branch):
                    condition = test.child_by_field_name("condition")
                    if False not in self._conditions.outcomes(other, condition):
                        return True
        return False

    def _lacks_class(self, file: str, node: Node) -> bool:
        name = self._scopes(file).class_named(node)
        return bool(name and not self._has(Name("class", name)))

    def _takes_absent_class(self, file: str, function: Node) -> bool:
        parameters = function.child_by_field_name("parameters") or function
        hints = (h.children[0] for h in tree.within(parameters, "named_type"))
        # One that only lacks its `use` is no other plugin's.
        return any(
            self._lacks_class(file, hint) and not self._has(Name("class", tree.text(hint)))
            for hint in hints
        )

    @staticmethod
    def _is_handed_over(node: Node, arguments: Node) -> bool:
        """Whether it runs only if the call calls back, and not as the arguments are worked out."""
        closure = tree.enclosing(node, *tree.FUNCTIONS)
        is_in_closure = closure and closure.start_byte >= arguments.start_byte
        return bool(is_in_closure) or node.type in tree.STRINGS

    def _of_callback(self, file: str, call: Node) -> Way:
        callee = call.children[0]
        if tree.called_name(call) in HOOKING:
            return self.of_hook(tree.argument(call, 0))
        if call.type == "function_call_expression" and callee.type in NAMES:
            names = self._scopes(file).resolve("function", callee)
            return Way.OPEN if any(map(self._has, names)) else Way.GUARDED
        is_foreign = call.type == "scoped_call_expression" and self._lacks_class(file, callee)
        return Way.GUARDED if is_foreign else Way.OPEN

    def of_hook(self, named: Node | None) -> Way:
        if (hook := tree.string_value(named)) is None:
            start = re.match(r"""['"]([\w/-]+)""", tree.text(named))
            # Where the plugin completes the name itself, only a run tells which names it fires.
            if not start or self._definitions.own.hook(f"{start[1]}x"):
                return Way.UNSEEN
            return Way.OPEN if self._fires(f"{start[1]}x") else Way.GUARDED
        if self._fires(hook) and hook not in self._definitions.own.hooks:
            return Way.OPEN
        firing = list(self._firing(hook))
        return self._once((hook, 0), lambda: self._best(firing)) if firing else Way.GUARDED

    def _firing(self, hook: str) -> Iterator[Spot]:
        for file, literal in self._source.strings(hook):
            call = tree.enclosing(literal, *tree.CALLS)
            if call and _FIRING.fullmatch(tree.called_name(call)):
                yield Spot(file, call)

    def _of_function(self, function: Spot) -> Way:
        def find() -> Way:
            file, node = function
            owner = node.parent and node.parent.parent
            if node.type == "function_definition" or not owner:
                loaded = self.of_file(file)
                return loaded and self._best(self._references.to_function(function))
            if owner.type == "anonymous_class":
                return min(Way.UNSEEN, self.of(Spot(file, owner)))
            lineage = self._definitions.lineage(self._scopes(file).declared_name(owner))
            loaded = self.of_file(file) if any(self._references.includes_of(file)) else Way.OPEN
            if lineage is None or not loaded or not (way := self._of_class(Spot(file, owner))):
                return Way.GUARDED
            name = tree.name_of(node).lower()
            # PHP, or the code that knows the parent class, calls these.
            if name.startswith("__") or any(name in one.methods for one in lineage[1:]):
                return way
            return min(way, self._best(self._references.to_function(function)))

        return self._once((function.file, function.node.start_byte), find)

    def _of_class(self, declared: Spot) -> Way:
        key = (declared.file, declared.node.start_byte)

        def find() -> Way:
            if self._has_loaded_twin(declared):
                return Way.GUARDED
            uses = list(islice(self._references.to_class(declared), _MOST_WAYS))
            # An autoloader never loads a class that nothing names.
            is_loaded = uses or self._references.includes_of(declared.file)
            is_main = declared.file == self._source.plugin.main_file
            return self._best(uses) if is_loaded or is_main else Way.GUARDED

        return self._once(key, find)

    def _has_loaded_twin(self, declared: Spot) -> bool:
        """Nothing names its file, while a file that is included declares the same class."""

        def is_loaded(file: str) -> bool:
            return file == self._source.plugin.main_file or bool(self._references.includes_of(file))

        name = self._scopes(declared.file).declared_name(declared.node)
        return not is_loaded(declared.file) and any(
            self._scopes(file).declared_name(node.parent) == name
            for file, node in self._source.identifiers(tree.name_of(declared.node))
            if node.parent and node.parent.type in tree.CLASSES and is_loaded(file)
        )
