"""What a piece of PHP takes from the request."""

from tree_sitter import Node

from plugincompass.source import tree

_SUPERGLOBALS = {"$_GET", "$_POST", "$_REQUEST", "$_FILES", "$_COOKIE", "$_SERVER", "$_SESSION"}
_READERS = ("filter_input", "filter_input_array", "func_get_arg", "func_get_args")


def reads_request(function: Node) -> bool:
    return (
        any(tree.text(node) in _SUPERGLOBALS for node in tree.within(function, "variable_name"))
        or bool(tree.calls(function, *_READERS))
        or any(tree.text(n).startswith("php://") for n in tree.within(function, "string_content"))
    )
