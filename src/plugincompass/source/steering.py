"""What a request must carry for a condition in the plugin's code to go one way or the other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice, product

from tree_sitter import Node

from plugincompass.source import tree
from plugincompass.source.inputs import Carrier, carrier_of, list_as_written

_MOST_WAYS = 3
_MOST_LEVELS = 10
_MOST_LETTERS = 5000
_MOST_ASSIGNMENTS_DEEP = 4
_ACCESSES = ("subscript_expression", "member_access_expression")
_FETCH_FROM_THE_REQUEST = ("get_param", "has_param", "get_query_var", "filter_input")
# A function that is given the key of a value.
_FETCHES = re.compile(r"get|option|setting|meta|param|filter_input")
_LENGTHS = ("strlen", "mb_strlen", "str_word_count")
# By operator: how far from a number the nearest one lies that makes it true, and false.
_BESIDE = {"<": (-1, 0), "<=": (0, 1), ">": (1, 0), ">=": (0, -1)}


class Want(Enum):
    # Any value that fits its name.
    SOME = auto()
    ABSENT = auto()
    # One that no check accepts, and that names nothing.
    MISFIT = auto()
    # These come with a number of letters, and with a pattern.
    LENGTH = auto()
    MATCH = auto()
    EXACTLY = auto()
    # It has no key: the request must come from a user with no rights.
    LOW_ROLE = auto()


@dataclass(frozen=True)
class Need:
    key: str
    # None where the code has it from a parameter, an array or the database.
    carrier: Carrier | None
    want: Want = Want.SOME
    text: str = ""


# All that one request must carry.
Way = tuple[Need, ...]


def ways_into(opener: Node) -> list[Way]:
    """For the brace or colon that opens a branch. Any one of them may be enough."""
    body = opener.parent
    branch = body.parent if body and body.type in ("compound_statement", "colon_block") else body
    if not branch:
        return []
    if branch.type in ("case_statement", "default_statement"):
        switch = tree.enclosing(branch, "switch_statement")
        subject = switch and switch.child_by_field_name("condition")
        text = _literal(branch.child_by_field_name("value"))
        return _one(subject, Want.MISFIT if text is None else Want.EXACTLY, text or "")
    if branch.type == "else_clause" and branch.parent:
        return ways_for(branch.parent.child_by_field_name("condition"), wanted=False)
    is_chosen = branch.type in ("if_statement", "else_if_clause")
    return ways_for(branch.child_by_field_name("condition"), wanted=True) if is_chosen else []


def ways_around(opener: Node) -> list[Way]:
    """Those by which the body of an `if` does not run."""
    branch = opener.parent and opener.parent.parent
    is_chosen = branch and branch.type in ("if_statement", "else_if_clause")
    return (
        ways_for(branch.child_by_field_name("condition"), wanted=False)
        if is_chosen and branch
        else []
    )


def ways_for(condition: Node | None, *, wanted: bool) -> list[Way]:
    return [*islice(filter(None, _ways(condition, wanted, 0)), _MOST_WAYS)] if condition else []


def _ways(node: Node, wanted: bool, depth: int) -> list[Way]:
    if (depth := depth + 1) > _MOST_LEVELS:
        return []
    sign = tree.text(node.child_by_field_name("operator")).lower()
    if node.type == "parenthesized_expression" or sign == "!":
        return _ways(node.named_children[-1], wanted != (sign == "!"), depth)
    if node.type == "binary_expression" and sign != "??":
        return _of_operator(sign, node.children[0], node.children[-1], wanted, depth)
    if node.type in tree.CALLS and (ways := _of_call(node, wanted, depth)) is not None:
        return ways
    given = _assigned_to(node)
    if given and given.type in ("binary_expression", "unary_op_expression", *tree.CALLS):
        return _ways(given, wanted, depth) + ([] if wanted else _one(node, Want.EXACTLY))
    return _one(node, Want.SOME) if wanted else _one(node, Want.EXACTLY) + _one(node, Want.MISFIT)


def _of_operator(sign: str, left: Node, right: Node, wanted: bool, depth: int) -> list[Way]:
    if sign in ("&&", "and", "||", "or"):
        first, second = (
            _ways(left, wanted, depth)[:_MOST_WAYS],
            _ways(right, wanted, depth)[:_MOST_WAYS],
        )
        if (sign in ("&&", "and")) != wanted:
            return first + second
        # A side that no input decides may hold as it is.
        return [a + b for a, b in product(first or [()], second or [()])]
    if _literal(left) is not None or left.type in ("boolean", "null"):
        left, right, sign = right, left, sign.translate(str.maketrans("<>", "><"))
    text = _literal(right)
    if sign in _BESIDE and text and text.isdecimal() and len(text) < 16:
        number = int(text) + _BESIDE[sign][not wanted]
        if tree.called_name(left) not in _LENGTHS:
            return _one(left, Want.EXACTLY, str(number))
        letters = number * (2 if tree.called_name(left) == "str_word_count" else 1)
        return _one(left, Want.LENGTH, str(letters)) if 0 <= letters <= _MOST_LETTERS else []
    if sign not in ("==", "===", "!=", "!=="):
        return []
    is_equal = wanted == (sign[0] == "=")
    if right.type in ("boolean", "null"):
        return _ways(left, is_equal == (tree.text(right).lower() == "true"), depth)
    if not is_equal:
        return _one(left, Want.SOME if text in ("", "0") else Want.MISFIT)
    return [] if text is None else _one(left, Want.EXACTLY, text)


def _of_call(call: Node, wanted: bool, depth: int) -> list[Way] | None:
    name, given = tree.called_name(call), tree.arguments(call)
    if name.startswith("current_user_can"):
        return [] if wanted else [(Need("", None, Want.LOW_ROLE),)]
    if name == "isset" and wanted:
        return [tuple(need for one in given or () for way in _one(one, Want.SOME) for need in way)]
    if name == "isset":
        return [way for one in given for way in _one(one, Want.ABSENT)]
    if name == "empty" and given:
        return _ways(given[0], not wanted, depth)
    if name == "in_array" and len(given) > 1 and wanted:
        listed = list_as_written(given[1])
        texts = map(tree.string_value, tree.find_all(listed, *tree.STRINGS)) if listed else ()
        return [way for text in texts if text for way in _one(given[0], Want.EXACTLY, text)]
    if name == "preg_match" and len(given) > 1 and wanted:
        # Without its delimiters and flags.
        found = re.fullmatch(r"(\W)(.*)\1\w*", tree.string_value(given[0]) or "", re.S)
        # A group that repeats can take without end to match.
        is_quick = found and not re.search(r"\)[*+{]|\d{4},?\}", found[2])
        return _one(given[1], Want.MATCH, found[2]) if found and is_quick else []
    return _one(call, Want.SOME if wanted else Want.MISFIT) or None


def _literal(node: Node | None) -> str | None:
    """Also that of a constant which its file declares."""
    if node and node.type in ("class_constant_access_expression", "name"):
        name, file = tree.last_part(tree.text(node)), tree.enclosing(node, "program") or node
        declared = (
            one
            for one in tree.find_all(file, "const_element")
            if tree.text(one.children[0]) == name
        )
        node = next((one.children[-1] for one in declared), None)
    return tree.text(node) if node and node.type == "integer" else tree.string_value(node)


def _one(node: Node | None, want: Want, text: str = "") -> list[Way]:
    """The way that gives such a value to the first input of this expression."""
    found = next(_inputs_in(node, _MOST_ASSIGNMENTS_DEEP), None) if node else None
    return [(replace(found, want=want, text=text),)] if found else []


def _inputs_in(expression: Node, depth: int) -> Iterator[Need]:
    for node in tree.find_all(expression, "variable_name", *_ACCESSES, *tree.CALLS):
        if node.type in tree.CALLS:
            name = tree.called_name(node)
            key = next(filter(None, map(tree.string_value, tree.arguments(node))), None)
            if key and _FETCHES.search(name):
                yield Need(key, "either" if name in _FETCH_FROM_THE_REQUEST else None)
        elif node.parent and node.parent.type in _ACCESSES and node == node.parent.children[0]:
            continue
        elif node.type in _ACCESSES:
            base, last = node.named_children[0], node.named_children[-1]
            if key := tree.text(last) if last.type == "name" else tree.string_value(last):
                yield Need(key, carrier_of(tree.text(base)))
        elif given := _assigned_to(node):
            yield from _inputs_in(given, depth - 1) if depth else ()
        elif (name := tree.text(node)[1:]) not in ("this", "wpdb"):
            yield Need(name, None)


def _assigned_to(variable: Node) -> Node | None:
    """What its function gave it last, in the order of the source."""
    scope = tree.enclosing(variable, *tree.FUNCTIONS, "program")
    if variable.type != "variable_name" or not scope:
        return None
    given = [
        one.children[-1]
        for one in tree.find_all(scope, "assignment_expression")
        if one.children[0].text == variable.text and one.end_byte <= variable.start_byte
    ]
    return given[-1] if given else None
