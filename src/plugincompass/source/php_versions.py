"""Which version of PHP brought a name or a piece of syntax."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from plugincompass.source import tree

_FUNCTIONS = {
    # Each WordPress that runs on an older PHP supplies random_bytes(), random_int(), is_iterable(),
    # is_countable(), array_key_first() and array_key_last().
    "7.0": "intdiv error_clear_last preg_replace_callback_array",
    "7.1": "session_create_id session_gc hash_hkdf",
    "7.2": "spl_object_id stream_isatty mb_chr mb_ord mb_scrub hash_hmac_algos",
    "7.3": "hrtime gc_status net_get_interfaces",
    "7.4": "mb_str_split get_mangled_object_vars password_algos",
    "8.0": "str_contains str_starts_with str_ends_with fdiv get_debug_type get_resource_id "
    "preg_last_error_msg",
    "8.1": "array_is_list enum_exists fsync fdatasync",
    "8.2": "ini_parse_quantity memory_reset_peak_usage mysqli_execute_query curl_upkeep "
    "openssl_cipher_key_length",
    "8.3": "json_validate mb_str_pad str_increment str_decrement stream_context_set_options",
    "8.4": "array_find array_find_key array_any array_all mb_trim mb_ltrim mb_rtrim mb_ucfirst "
    "mb_lcfirst fpow request_parse_body http_get_last_response_headers bcround bcfloor bcceil "
    "http_clear_last_response_headers bcdivmod grapheme_str_split",
    "8.5": "array_first array_last get_error_handler get_exception_handler",
}
_REMOVED_FUNCTIONS = {
    "7.0": re.compile(
        r"mysql_\w+|eregi?(_replace)?|spliti?|call_user_method\w*|set_magic_quotes_runtime"
    ),
    "7.2": re.compile(r"mcrypt_\w+"),
    "8.0": re.compile(r"each|create_function|get_magic_quotes_\w+|money_format|fgetss|hebrevc"),
}
_CLASSES = {
    "7.4": "WeakReference",
    "8.0": "WeakMap Stringable ValueError UnhandledMatchError PhpToken",
    "8.1": "Fiber ReflectionEnum",
    "8.2": r"Random\Randomizer Random\Engine\Mt19937 Random\Engine\Secure",
    "8.4": r"RoundingMode Dom\HTMLDocument Dom\XMLDocument BcMath\Number",
}
_CONSTANTS = {
    "7.0": "PHP_INT_MIN",
    "7.2": "PHP_OS_FAMILY PHP_FLOAT_EPSILON PHP_FLOAT_MAX PHP_FLOAT_MIN JSON_INVALID_UTF8_IGNORE "
    "JSON_INVALID_UTF8_SUBSTITUTE",
    "7.3": "JSON_THROW_ON_ERROR",
    "8.0": "FILTER_VALIDATE_BOOL",
}
_SINCE = {
    (kind, name.lower()): version
    for kind, table in (("function", _FUNCTIONS), ("class", _CLASSES), ("constant", _CONSTANTS))
    for version, names in table.items()
    for name in names.split()
}
_SYNTAX = {
    "anonymous_class": ("7.0", "an anonymous class"),
    "optional_type": ("7.1", "a nullable type"),
    "arrow_function": ("7.4", "an arrow function (fn)"),
    "match_expression": ("8.0", "a match expression"),
    "nullsafe_member_access_expression": ("8.0", "the nullsafe operator ?->"),
    "nullsafe_member_call_expression": ("8.0", "the nullsafe operator ?->"),
    "property_promotion_parameter": ("8.0", "constructor property promotion"),
    "union_type": ("8.0", "a union type"),
    "enum_declaration": ("8.1", "an enum"),
    "intersection_type": ("8.1", "an intersection type"),
    "variadic_placeholder": ("8.1", "first-class callable syntax"),
    "bottom_type": ("8.1", "the never type"),
    "disjunctive_normal_form_type": ("8.2", "a type that mixes | and &"),
    "property_hook_list": ("8.4", "a property hook"),
}
_TYPES = {"void": "7.1", "iterable": "7.1", "object": "7.2", "mixed": "8.0", "true": "8.2"}
_SOMETIMES_NEW = (
    *("readonly_modifier", "property_declaration", "const_declaration", "primitive_type"),
    *("augmented_assignment_expression", "binary_expression", "arguments", "formal_parameters"),
    *("catch_clause", "throw_expression", "class_constant_access_expression", "named_type"),
    *("integer", "simple_parameter", "variadic_unpacking"),
)


def since(kind: str, name: str) -> str:
    return _SINCE.get((kind, name.lower()), "")


def removal_hint(function: str) -> str | None:
    versions = (v for v, names in _REMOVED_FUNCTIONS.items() if names.fullmatch(function.lower()))
    version = next(versions, None)
    return (
        version and f"PHP {version} removed {function}(). Use what PHP's manual gives in its place."
    )


def dated_syntax(root: Node) -> Iterator[tuple[Node, str, str]]:
    """Each piece of syntax that PHP 5.6 lacks, with its version and what it is called."""
    for node in tree.find_all(root, *_SYNTAX, *_SOMETIMES_NEW):
        if found := _SYNTAX.get(node.type) or _new_form(node):
            yield node, *found


def _new_form(node: Node) -> tuple[str, str] | None:
    field, parent = node.child_by_field_name, node.parent or node
    match node.type:
        case "readonly_modifier" if parent.type == "class_declaration":
            return "8.2", "a readonly class"
        case "readonly_modifier":
            return "8.1", "a readonly property"
        case "property_declaration" if field("type"):
            return "7.4", "a typed property"
        case "const_declaration" if field("type"):
            return "8.3", "a typed class constant"
        case "const_declaration" if any(c.type == "final_modifier" for c in node.children):
            return "8.1", "a final class constant"
        case "const_declaration" if node.children[0].type == "visibility_modifier":
            return "7.1", "a class constant's visibility"
        case "primitive_type" if version := _TYPES.get(tree.text(node).lower()):
            return version, f"the {tree.text(node)} type"
        case "named_type" if tree.text(node) == "static":
            return "8.0", "the static return type"
        case "augmented_assignment_expression" if tree.text(field("operator")) == "??=":
            return "7.4", "the ??= operator"
        case "binary_expression" if (sign := tree.text(field("operator"))) in ("??", "<=>", "|>"):
            return "8.5" if sign == "|>" else "7.0", f"the {sign} operator"
        case "arguments" if any(a.child_by_field_name("name") for a in node.named_children):
            return "8.0", "a named argument"
        case "arguments" if _ends_in_comma(node):
            return "7.3", "a comma after a call's last argument"
        case "formal_parameters" if _ends_in_comma(node):
            return "8.0", "a comma after the last parameter"
        case "catch_clause" if not field("name"):
            return "8.0", "a catch without a variable"
        case "throw_expression" if parent.type != "expression_statement":
            return "8.0", "throw as an expression"
        case "class_constant_access_expression" if (
            node.children[0].type == "variable_name" and tree.text(node.children[-1]) == "class"
        ):
            return "8.0", "::class on an object"
        case "integer" if "_" in tree.text(node):
            return "7.4", "a number with underscores"
        case "integer" if tree.text(node).lower().startswith("0o"):
            return "8.1", "an octal number with 0o"
        case "simple_parameter" if (value := field("default_value")) and (
            value.type == "object_creation_expression"
        ):
            return "8.1", "new in a parameter's default"
        case "variadic_unpacking" if parent.type == "array_element_initializer":
            return "7.4", "unpacking inside an array"
    return None


def _ends_in_comma(listed: Node) -> bool:
    return [child.type for child in listed.children if child.type != "comment"][-2:] == [",", ")"]
