"""The keys and lists that code expects in a value, going by what it does with that value."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from tree_sitter import Node

from plugincompass.source import tree
from plugincompass.source.call_graph import declarations_of, function_around
from plugincompass.source.plugin_source import PluginSource, Spot, is_own_code

_MOST_STEPS = 1000
_MOST_LEVELS = 7
_MOST_CALLS_DEEP = 5
_PROPERTIES = ("member_access_expression", "nullsafe_member_access_expression")
_SAME_VALUE = ("parenthesized_expression", "error_suppression_expression")
# Their result has the structure of their argument.
_KEEP_STRUCTURE = re.compile(
    r"wp_unslash|stripslashes(_deep)?|trim|sanitize_text(area)?_field|file_get_contents|map_deep"
    r"|array_(filter|slice|values|reverse|merge|unique)|wp_parse_args"
)
_TAKE_AN_ITEM = ("reset", "current", "end", "array_shift", "array_pop")


@dataclass(eq=False)
class Structure:
    keys: dict[str, "Structure"] = field(default_factory=dict)
    items: "Structure | None" = None
    # For a text that holds JSON.
    decoded: "Structure | None" = None
    # The expressions that have the value itself.
    uses: list[Node] = field(default_factory=list)
    level: int = 0

    def key(self, name: str) -> "Structure":
        return self.keys.setdefault(name, Structure(level=self.level + 1))

    def item(self) -> "Structure":
        self.items = self.items or Structure(level=self.level + 1)
        return self.items

    @property
    def is_nested(self) -> bool:
        """A list of plain values is not."""
        return bool(self.decoded or self.keys or (self.items and self.items.is_nested))


@dataclass(frozen=True)
class _Flow:
    """An expression that has the value."""

    spot: Spot
    structure: Structure
    # The calls that handed it to this function, the innermost last.
    calls: tuple[Spot, ...] = ()

    def to(self, node: Node, structure: Structure | None = None) -> "_Flow":
        return _Flow(Spot(self.spot.file, node), structure or self.structure, self.calls)


def structure_of(
    source: PluginSource, *starts: Spot, stack: Collection[tuple[str | None, int | None]] = ()
) -> Structure:
    """That of the value of these expressions. `stack` tells to which callers it is returned."""
    whole, seen = Structure(), set[tuple[str, int, Structure]]()
    ahead = [_Flow(start, whole) for start in starts]
    while ahead and len(seen) < _MOST_STEPS:
        flow = ahead.pop(0)
        if (key := (flow.spot.file, flow.spot.node.id, flow.structure)) not in seen:
            seen.add(key)
            flow.structure.uses.append(flow.spot.node)
            ahead += _onward(source, flow, stack)
    return whole


def _onward(
    source: PluginSource, flow: _Flow, stack: Collection[tuple[str | None, int | None]]
) -> Iterator[_Flow]:
    node, structure = flow.spot.node, flow.structure
    if not (parent := node.parent) or structure.level >= _MOST_LEVELS:
        return
    first, last = parent.named_children[0], parent.named_children[-1]
    if parent.type in ("subscript_expression", *_PROPERTIES):
        if node == first and not _is_assigned(parent):
            name = _key_in(parent)
            yield flow.to(parent, structure.key(name) if name else structure.item())
    elif parent.type == "cast_expression":
        yield from [flow.to(parent)] * (tree.text(first).lower() in ("array", "object"))
    elif parent.type in _SAME_VALUE or _is_an_outcome(node, parent):
        yield flow.to(parent)
    elif parent.type == "assignment_expression" and node != first:
        yield from _stored_in(first, flow)
    elif parent.type == "foreach_statement" and node == first:
        variables = tree.find_all(parent.named_children[1], "variable_name")
        yield from _uses_of(variables[-1], parent, flow, structure.item()) if variables else ()
    elif parent.type == "array_element_initializer" and node == last and parent.parent:
        name = tree.string_value(first) if node != first else None
        yield flow.to(parent.parent, _holding(structure, name))
    elif parent.type == "argument" and (call := tree.enclosing(parent, *tree.CALLS)):
        yield from _passed_to(source, call, flow)
    elif parent.type == "return_statement":
        yield from _returned(source, flow, stack)


def _key_in(access: Node) -> str | None:
    key = access.named_children[-1]
    return (
        tree.text(key) if key.type == "name" and "member" in access.type else tree.string_value(key)
    )


def _is_assigned(node: Node) -> bool:
    parent = node.parent
    return bool(parent and parent.type == "assignment_expression" and parent.children[0] == node)


def _is_an_outcome(node: Node, choice: Node) -> bool:
    if choice.type == "conditional_expression":
        return node != choice.children[0] or not choice.child_by_field_name("body")
    return tree.text(choice.child_by_field_name("operator")) == "??"


def _holding(part: Structure, key: str | None) -> Structure:
    """An array that the code builds around the value."""
    return Structure(keys={key: part}) if key else Structure(items=part)


def _stored_in(target: Node, flow: _Flow) -> Iterator[_Flow]:
    structure, assignment = flow.structure, target.parent or target
    while target.type == "subscript_expression":
        structure, target = _holding(structure, _key_in(target)), target.named_children[0]
    is_variable = target.type == "variable_name"
    scope = function_around(flow.spot).node if is_variable else tree.enclosing(target, "program")
    after = assignment.end_byte if is_variable else 0
    yield from _uses_of(target, scope or target, flow, structure, after)


def _uses_of(
    name: Node, scope: Node, flow: _Flow, structure: Structure, after: int = 0
) -> Iterator[_Flow]:
    """Until a variable is given something else that it makes of its value, such as an id's post."""
    end = scope.end_byte
    for node in _by_text(scope, name.type).get(name.text, ()):
        if node != name and after <= node.start_byte < end:
            yield flow.to(node, structure)
            again = tree.enclosing(node, "assignment_expression")
            if again and again.children[0].text == name.text and again.children[0] != node:
                end = min(end, again.end_byte) if name.type == "variable_name" else end


@lru_cache(maxsize=64)
def _by_text(scope: Node, type: str) -> dict[bytes | None, list[Node]]:
    found: dict[bytes | None, list[Node]] = {}
    for node in tree.find_all(scope, type):
        found.setdefault(node.text, []).append(node)
    return found


def _passed_to(source: PluginSource, call: Node, flow: _Flow) -> Iterator[_Flow]:
    given, name, structure = tree.arguments(call), tree.called_name(call), flow.structure
    if flow.spot.node not in given:
        return
    place = given.index(flow.spot.node)
    if call.type != "function_call_expression" or any(source.functions_named(name)):
        for function in declarations_of(source, name, flow.spot.file):
            yield from _received_by(function, place, Spot(flow.spot.file, call), flow, structure)
    elif name == "json_decode" and not place:
        structure.decoded = structure.decoded or Structure(level=structure.level + 1)
        yield flow.to(call, structure.decoded)
    elif name == "wp_remote_retrieve_body":
        yield flow.to(call, structure.key("body"))
    elif _KEEP_STRUCTURE.fullmatch(name):
        yield flow.to(call)
    elif name in _TAKE_AN_ITEM:
        yield flow.to(call, structure.item())
    elif name in ("array_column", "wp_list_pluck") and (key := tree.string_value(given[-1])):
        structure.item().key(key)
    elif name == "array_key_exists" and (key := tree.string_value(given[0])):
        structure.key(key)
    elif name == "array_map" and place:
        names = (tree.string_value(one) or "" for one in tree.find_all(given[0], *tree.STRINGS))
        named = (f for one in names for f in declarations_of(source, one, flow.spot.file))
        is_inline = given[0].type in tree.FUNCTIONS
        for function in [Spot(flow.spot.file, given[0])] if is_inline else named:
            yield from _received_by(function, 0, Spot(flow.spot.file, call), flow, structure.item())


def _received_by(
    function: Spot, place: int, call: Spot, flow: _Flow, structure: Structure
) -> Iterator[_Flow]:
    listed = function.node.child_by_field_name("parameters")
    parameters = tree.find_all(listed, "variable_name") if listed else []
    if place < len(parameters) and len(flow.calls) < _MOST_CALLS_DEEP and call not in flow.calls:
        inside = _Flow(function, structure, (*flow.calls, call))
        yield from _uses_of(parameters[place], function.node, inside, structure)


def _returned(
    source: PluginSource, flow: _Flow, stack: Collection[tuple[str | None, int | None]]
) -> Iterator[_Flow]:
    if flow.calls:
        if tree.called_name(flow.calls[-1].node) != "array_map":
            yield _Flow(flow.calls[-1], flow.structure, flow.calls[:-1])
        return
    name = tree.name_of(function_around(flow.spot).node)
    callers = [
        Spot(file, node.parent)
        for file, node in source.identifiers(name)
        if node.parent and node.parent.type in tree.CALLS and is_own_code(file)
    ]
    known = [
        one
        for one in callers
        for file, line in stack
        if one.file == file and one.line <= (line or 0) <= one.node.end_point.row + 1
    ]
    yield from (_Flow(caller, flow.structure) for caller in known or callers)
