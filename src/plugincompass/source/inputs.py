"""What a piece of PHP takes from the request."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from tree_sitter import Node

from plugincompass.source import tree
from plugincompass.source.call_graph import reachable
from plugincompass.source.plugin_source import PluginSource, Spot
from plugincompass.source.structure import Structure, structure_of

Carrier = Literal["query", "body", "either", "file", "header", "variable"]
Shape = Literal["text", "integer", "email", "url", "list", "json", "colour", "date", "nonce"]

_CARRIERS: dict[str, Carrier] = {
    "$_GET": "query",
    "INPUT_GET": "query",
    "$_POST": "body",
    "INPUT_POST": "body",
    "$_REQUEST": "either",
    "$_FILES": "file",
}
_SUPERGLOBALS = {*_CARRIERS, "$_COOKIE", "$_SERVER", "$_SESSION"}
_READERS = ("filter_input", "filter_input_array", "func_get_arg", "func_get_args")
REST_BAGS = ("get_params", "get_json_params", "get_body_params", "get_query_params")
_NONCE_CHECKS = ("check_ajax_referer", "check_admin_referer")
_TIDIES = re.compile(r"sanitize_\w+|wp_unslash|stripslashes|trim|strtolower")
_FINDS_IN_TEXT = ("strpos", "stripos", "str_contains", "str_starts_with")
_NAMES_OF_LISTS: tuple[str, ...] = ("variable_name", "name", "member_access_expression")
_NAMES_OF_LISTS += ("class_constant_access_expression", "scoped_property_access_expression")
_SHAPES: dict[Shape, str] = {
    "nonce": "wp_verify_nonce",
    "integer": "absint intval floatval is_numeric ctype_digit int integer float get_post get_userdata",
    "email": "sanitize_email is_email",
    "url": "esc_url_raw sanitize_url esc_url wp_http_validate_url",
    "list": "array array_map is_array implode count map_deep wp_parse_id_list array_filter",
    "json": "json_decode",
    "colour": "sanitize_hex_color",
    "date": "strtotime date_create",
}


@dataclass
class Input:
    # As a form would name it, such as settings[colour].
    name: str
    carrier: Carrier
    shape: Shape = "text"
    # The strings that the code compares it with.
    choices: list[str] = field(default_factory=list)
    # An attribute's default, where the code spells it out.
    default: str | None = None
    # Where it holds JSON, or arrays with keys.
    structure: Structure | None = None


def carrier_of(variable: str) -> Carrier | None:
    return _CARRIERS.get(variable)


def described(name: str, *uses: Node) -> Input:
    """A value that these expressions have."""
    _learn(known := Input(name, "either"), *uses)
    return known


def key_of(name: str) -> str:
    """Of settings[colour] it is colour, and of tags[] it is tags."""
    return str([name, *re.findall(r"\[([^\]\d][^\]]*)\]", name)][-1].partition("[")[0])


def reads_request(function: Node) -> bool:
    return (
        any(tree.text(node) in _SUPERGLOBALS for node in tree.within(function, "variable_name"))
        or bool(tree.calls(function, *_READERS))
        or any(tree.text(n).startswith("php://") for n in tree.within(function, "string_content"))
    )


def inputs_of(source: PluginSource, start: Spot, *, is_rest: bool = False) -> list[Input]:
    """The keys that a callback reads, itself or in the functions that it calls."""
    found: dict[str, Input] = {}
    reads: dict[str, list[Spot]] = {}
    for file, function in reachable(source, start):
        for name, carrier, node in _reads(function, is_rest=is_rest):
            known = found.setdefault(name, Input(name, carrier))
            _learn(known, node, *_uses_of_variable(node, function))
            reads.setdefault(name, []).append(Spot(file, node))
    for name, known in found.items():
        structure = structure_of(source, *reads[name])
        # A variable may hold an id or a word first, and later what that names.
        is_plain = known.choices or known.shape not in ("text", "list", "json")
        known.structure = (
            structure if structure.decoded or (structure.is_nested and not is_plain) else None
        )
    # settings[colour] says all that there is to say of settings.
    return [one for name, one in found.items() if not any(n.startswith(f"{name}[") for n in found)]


def inputs_at(source: PluginSource, file: str, line: int) -> list[Input]:
    """What the function on this line reads by itself, headers too. Line 0 stands for a template."""
    code, found = source.function_at(file, line) if line else source.root(file), dict[str, Input]()
    if code:
        for name, carrier, node in (*_reads(code, is_rest=False), *_page_reads(code)):
            known = found.setdefault(name, Input(name, carrier))
            _learn(known, node, *_uses_of_variable(node, code))
    return [one for one in found.values() if one.carrier != "header" or _is_sendable(one)]


def _is_sendable(header: Input) -> bool:
    is_named = re.fullmatch(r"[a-z][a-z0-9-]*", header.name)
    return bool(is_named) and all(one.isascii() and one.isprintable() for one in header.choices)


def _page_reads(code: Node) -> Iterator[tuple[str, Carrier, Node]]:
    """The headers, and WordPress's query variables."""
    for node in tree.find_all(code, "subscript_expression"):
        key = tree.string_value(node.named_children[-1]) or ""
        if tree.text(node.named_children[0]) == "$_SERVER" and key.startswith("HTTP_"):
            yield key[5:].lower().replace("_", "-"), "header", node
    for call in tree.find_all(code, *tree.CALLS):
        called, name = tree.called_name(call), tree.string_value(tree.argument(call, 0))
        if name and called == "get_query_var":
            yield name, "variable", call
        # A function of that name prints the theme's header.
        elif name and called == "get_header" and call.type in tree.METHOD_CALLS:
            yield name.lower().replace("_", "-"), "header", call


def attributes_read(source: PluginSource, start: Spot) -> list[Input]:
    """The keys that a shortcode's or block's callback takes from its first parameter."""
    found: dict[str, Input] = {}
    for _, function in reachable(source, start, depth=1):
        is_start = function == start.node
        bags = {first_parameter(function)} if is_start else {"$atts", "$attributes"}
        for call in tree.calls(function, "shortcode_atts", "wp_parse_args"):
            place = int(tree.called_name(call) == "wp_parse_args")
            if place and tree.text(tree.argument(call, 0)) not in bags:
                continue
            if assignment := tree.enclosing(call, "assignment_expression"):
                bags.add(tree.text(assignment.child_by_field_name("left")))
            outer = tree.enclosing(call, *tree.CALLS)
            variables = tree.find_all(function, "variable_name")
            for name, default in _defaults(tree.argument(call, place), function):
                known = found.setdefault(name, Input(name, "either", default=default))
                if outer and tree.called_name(outer) == "extract":
                    _learn(known, *(node for node in variables if tree.text(node) == f"${name}"))
        for node in tree.find_all(function, "subscript_expression"):
            key = tree.string_value(node.named_children[-1])
            if key and tree.text(node.named_children[0]) in bags:
                known = found.setdefault(key, Input(key, "either"))
                _learn(known, node, *_uses_of_variable(node, function))
    return list(found.values())


def first_parameter(function: Node) -> str:
    listed = function.child_by_field_name("parameters")
    return next(map(tree.name_of, tree.within(listed, "simple_parameter")), "") if listed else ""


def _defaults(given: Node | None, function: Node) -> Iterator[tuple[str, str | None]]:
    for assignment in tree.find_all(function, "assignment_expression"):
        if tree.text(assignment.child_by_field_name("left")) == tree.text(given):
            given = assignment.child_by_field_name("right")
    is_array = given and given.type == "array_creation_expression"
    for element in given.named_children if given and is_array else ():
        parts = element.named_children
        if len(parts) == 2 and (name := tree.string_value(parts[0])):
            is_literal = parts[1].type in ("integer", "float", "boolean")
            yield name, tree.text(parts[1]).lower() if is_literal else tree.string_value(parts[1])


def _learn(known: Input, *uses: Node) -> None:
    for use in uses:
        known.shape = _shape(use) if known.shape == "text" else known.shape
        choices = dict.fromkeys(_compared_with(use, finds_words=known.carrier == "header"))
        known.choices += [choice for choice in choices if choice not in known.choices]


def _reads(function: Node, *, is_rest: bool) -> Iterator[tuple[str, Carrier, Node]]:
    bags = _CARRIERS | (_rest_bags(function) if is_rest else {})
    for node in tree.find_all(function, "subscript_expression", *tree.CALLS):
        if node.type == "subscript_expression":
            keys, base = list[str | None](), node
            while base.type == "subscript_expression":
                keys.insert(0, tree.string_value(base.named_children[-1]))
                base = base.named_children[0]
            if (carrier := bags.get(tree.text(base))) and all(keys):
                nested = [] if carrier == "file" else keys[1:]
                yield f"{keys[0]}{''.join(f'[{key}]' for key in nested)}", carrier, node
            continue
        called, first, second = (
            tree.called_name(node),
            tree.argument(node, 0),
            tree.argument(node, 1),
        )
        if called == "filter_input" and (name := tree.string_value(second)):
            if carrier := _CARRIERS.get(tree.text(first)):
                yield name, carrier, node
        elif called in _NONCE_CHECKS:
            yield tree.string_value(second) or "_wpnonce", "either", node
        elif called == "get_param" and is_rest and (name := tree.string_value(first)):
            yield name, "either", node
        elif called == "media_handle_upload" and (name := tree.string_value(first)):
            yield name, "file", node


def _rest_bags(function: Node) -> dict[str, Carrier]:
    """The variables that hold a REST request or its parameters."""
    bags: dict[str, Carrier] = {}
    for parameter in tree.find_all(function, "simple_parameter"):
        if "req" in tree.text(parameter).lower() or tree.name_of(parameter) in ("$r", "$data"):
            bags[tree.name_of(parameter)] = "either"
    for assignment in tree.find_all(function, "assignment_expression"):
        calls = tree.find_all(assignment, *tree.METHOD_CALLS)
        if any(tree.called_name(call) in (*REST_BAGS, "get_body") for call in calls):
            bags[tree.text(assignment.child_by_field_name("left"))] = "either"
    return bags


def _uses_of_variable(read: Node, function: Node) -> list[Node]:
    assignment = tree.enclosing(read, "assignment_expression", "array_creation_expression")
    variable = assignment and assignment.child_by_field_name("left")
    if not variable or variable.type != "variable_name":
        return []
    return [n for n in tree.find_all(function, "variable_name") if n.text == variable.text]


def _shape(use: Node) -> Shape:
    """By what is done to the value on its way out to the statement."""
    node = use
    if use.type in tree.CALLS and tree.called_name(use) in _NONCE_CHECKS:
        return "nonce"
    while (parent := node.parent) and not parent.type.endswith(("_statement", "_initializer")):
        word = ""
        if parent.type == "function_call_expression":
            word = tree.called_name(parent)
            # These take the value in their second place.
            if word in ("implode", "array_map") and node.named_children[0] == _argument_of(use):
                word = ""
        elif parent.type == "cast_expression":
            word = tree.text(parent.child_by_field_name("type")).lower()
        if shape := next((s for s, words in _SHAPES.items() if word in words.split()), None):
            return shape
        node = parent
    is_looped_over = (
        parent and parent.type == "foreach_statement" and parent.named_children[0] == node
    )
    return "list" if is_looped_over else "text"


def _argument_of(use: Node) -> Node | None:
    return tree.enclosing(use, "argument")


def _same_choice(use: Node) -> Node | None:
    """What tidies the value, or gives it a default."""
    parent = use.parent
    if not parent or tree.text(parent.child_by_field_name("operator")) == "??":
        return parent
    if parent.type == "parenthesized_expression":
        is_condition = parent.parent and parent.parent.child_by_field_name("condition") == parent
        return None if is_condition else parent
    call = parent.parent and parent.parent.parent
    is_tidied = (
        call
        and call.type == "function_call_expression"
        and _TIDIES.fullmatch(tree.called_name(call))
    )
    return call if is_tidied else None


def _compared_with(use: Node, *, finds_words: bool) -> Iterator[str]:
    while same := _same_choice(use):
        use = same
    parent, others = use.parent, list[Node | None]()
    if not parent:
        return
    operator = tree.text(parent.child_by_field_name("operator"))
    if parent.type == "binary_expression" and operator in ("==", "===", "!=", "!=="):
        others = list(parent.named_children)
    elif parent.parent and parent.parent.type == "switch_statement":
        others = [
            c.child_by_field_name("value") for c in tree.find_all(parent.parent, "case_statement")
        ]
    elif parent.parent and parent.parent.type == "match_expression":
        arms = tree.find_all(parent.parent, "match_condition_list")
        others = [value for arm in arms for value in arm.named_children]
    elif (call := tree.enclosing(use, *tree.CALLS)) and tree.called_name(call) == "in_array":
        listed = list_as_written(tree.argument(call, 1))
        others = list(tree.find_all(listed, *tree.STRINGS)) if listed else []
    elif call and tree.called_name(call) in _FINDS_IN_TEXT and tree.argument(call, 0) == use:
        is_word = re.fullmatch(
            r"[A-Za-z][\w/+.-]+", tree.string_value(tree.argument(call, 1)) or ""
        )
        others = [tree.argument(call, 1)] if is_word and finds_words else []
    yield from filter(None, map(tree.string_value, others))


def list_as_written(listed: Node | None) -> Node | None:
    """The list that a variable, property or constant is given in its file, if it is given just one."""
    if not listed or listed.type not in _NAMES_OF_LISTS:
        return listed
    name = re.split(r"\W", tree.text(listed))[-1]
    scope = tree.enclosing(listed, *tree.FUNCTIONS) if listed.type == "variable_name" else None
    around = scope or tree.enclosing(listed, "program") or listed
    given = [
        one.named_children[-1]
        for one in tree.find_all(
            around, "assignment_expression", "property_element", "const_element"
        )
        if re.split(r"\W", tree.text(one.named_children[0]))[-1] == name
    ]
    lists = [one for one in given if one.type == "array_creation_expression"]
    # In a list with keys, the strings are not all choices.
    return lists[0] if len(lists) == 1 and "=>" not in tree.text(lists[0]) else None
