"""Returns what a callback prints, for one registration, so that its other callers see no change."""

from tree_sitter import Node

from plugincompass.fixes.editing import Source
from plugincompass.source.tree import CALLS, FUNCTIONS, calls, text, within

_CAPTURE = (
    "\tob_start();\n"
    "\t$returned = call_user_func_array( CALLBACK, func_get_args() );\n"
    "\treturn ob_get_clean() . $returned;\n"
)
# For a callback that leaves a buffer of its own open.
_CAPTURE_ALL = (
    "\t$level = ob_get_level();\n"
    "\tob_start();\n"
    "\t$returned = call_user_func_array( CALLBACK, func_get_args() );\n"
    "\twhile ( ob_get_level() > $level + 1 && ob_end_flush() );\n"
    "\treturn ob_get_clean() . $returned;\n"
)


def wrap_callback(source: Source, callback: Node, function: Node | None) -> None:
    if calls(callback, "ob_get_clean"):
        return
    capture = _CAPTURE_ALL if function and calls(function, "ob_start") else _CAPTURE
    if _is_constant(callback):
        code = f"function () {{\n{capture}}}"
    else:
        # It is worked out once and at the same moment as before.
        inner = capture.replace("CALLBACK", "$render").replace("\n\t", "\n\t\t")
        code = (
            "( function ( $render ) {\n\treturn function () use ( $render ) {\n"
            f"\t{inner}\t}};\n}} )( CALLBACK )"
        )
    code = source.lines(code, source.indent_at(callback))
    source.replace(callback, code.replace("CALLBACK", text(callback)))


def _is_constant(callback: Node) -> bool:
    kinds = ("variable_name", "member_access_expression", "object_creation_expression")
    kinds_that_vary = (*kinds, *CALLS, *FUNCTIONS)
    parts = [callback, *within(callback, *kinds_that_vary)]
    return all(text(part) == "$this" for part in parts if part.type in kinds_that_vary)
