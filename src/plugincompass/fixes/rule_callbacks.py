"""Whether a callback only registers rules, so that running it at activation does nothing else."""

from plugincompass.source import tree
from plugincompass.source.call_graph import declarations_of
from plugincompass.source.plugin_source import PluginSource, Spot
from plugincompass.source.wordpress import REWRITE_REGISTRARS

_WITHOUT_EFFECT = (
    "__ _x _n _nx _n_noop esc_html__ esc_attr__ esc_html_x sprintf array_merge compact "
    "wp_parse_args get_option sanitize_title trim preg_quote post_type_exists taxonomy_exists"
)
_HARMLESS = {
    *REWRITE_REGISTRARS,
    "add_rewrite_tag",
    "register_taxonomy_for_object_type",
    *_WITHOUT_EFFECT.split(),
}
_EFFECTS = (
    "echo_statement print_intrinsic text exit_statement throw_expression global_declaration "
    "function_static_declaration object_creation_expression include_expression require_expression "
    "include_once_expression require_once_expression function_definition class_declaration "
    "update_expression unset_statement"
)
_MOST_DEPTH = 4


def only_registers(source: PluginSource, callback: Spot) -> bool:
    if callback.node.type in tree.FUNCTIONS:
        functions = [callback]
    else:
        named = [tree.text(part) for part in tree.within(callback.node, "string_content", "name")]
        functions = declarations_of(source, tree.last_part(named[-1]), callback.file)
    # An activation hook passes an argument that init does not.
    lists = (spot.node.child_by_field_name("parameters") for spot in functions)
    has_parameters = any(given and given.named_children for given in lists)
    return not has_parameters and _are_harmless(source, functions, _MOST_DEPTH)


def _are_harmless(source: PluginSource, functions: list[Spot], depth: int) -> bool:
    """False for a function that is not the plugin's own, whose effects are unknown."""
    return bool(functions and depth) and all(_is_harmless(source, f, depth) for f in functions)


def _is_harmless(source: PluginSource, function: Spot, depth: int) -> bool:
    file, node = function
    if any(tree.within(node, *_EFFECTS.split())):
        return False
    for assignment in tree.within(node, "assignment_expression", "augmented_assignment_expression"):
        target = assignment.named_children[0]
        while target.type == "subscript_expression":
            target = target.named_children[0]
        if target.type != "variable_name" or tree.text(target).startswith(("$GLOBALS", "$_")):
            return False
    names = {tree.called_name(call) for call in tree.within(node, *tree.CALLS)} - _HARMLESS
    return all(_are_harmless(source, declarations_of(source, n, file), depth - 1) for n in names)
