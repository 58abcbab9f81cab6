"""The plugin's calls of add_action() and add_filter(), and what is wrong with them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from plugincompass.source import tree
from plugincompass.source.definitions import ANY_NUMBER, Definitions
from plugincompass.source.plugin_source import PluginSource, Spot
from plugincompass.source.reach import HOOKING
from plugincompass.source.receivers import Receivers
from plugincompass.source.scopes import scopes_of

# Where each takes the hook's name. The arguments for the callback come next.
_SCHEDULERS = {"wp_schedule_event": 2, "wp_schedule_single_event": 1}
_PREFIXES = ("wp_ajax_nopriv_", "wp_ajax_", "admin_post_nopriv_", "admin_post_")


class Hooking(NamedTuple):
    spot: Spot
    hook: str
    # None if it is computed.
    accepted: int | None


def hookings_in(source: PluginSource, file: str) -> Iterator[Hooking]:
    content = source.plugin.files[file]
    if b"add_action" not in content and b"add_filter" not in content:
        return
    for call in tree.find_all(source.root(file), *tree.CALLS):
        if tree.called_name(call) in HOOKING and (
            hook := tree.string_value(tree.argument(call, 0))
        ):
            given = tree.arguments(call)
            count = tree.text(given[3]) if len(given) > 3 else "1"
            is_plain = call.type == "function_call_expression" and not any(
                a.type == "variadic_unpacking"
                or (a.parent and a.parent.child_by_field_name("name"))
                for a in given
            )
            is_number = is_plain and count.isdecimal()
            yield Hooking(Spot(file, call), hook, int(count) if is_number else None)


def callback_of(source: PluginSource, hooking: Hooking) -> Spot | None:
    """Its declaration, if only one can be meant."""
    file, call = hooking.spot
    if call.type != "function_call_expression" or not (given := tree.argument(call, 1)):
        return None
    if given.type in tree.FUNCTIONS:
        return Spot(file, given)
    scopes, owner = scopes_of(source.plugin.files[file]), None
    if given.type == "array_creation_expression" and len(given.named_children) == 2:
        target, method = (element.children[-1] for element in given.named_children)
        name, owner = tree.string_value(method), _class_in(source, Spot(file, target))
        if not owner:
            return None
    elif tree.text(given).startswith("__NAMESPACE__") and len(given.named_children) == 2:
        name = scopes.at(given).namespace[:-1] + (tree.string_value(given.children[-1]) or "")
    elif (name := tree.string_value(given)) and "::" in name:
        owner, _, name = name.partition("::")
    wanted, found = (owner or name or "").lstrip("\\").lower(), []
    for spot in source.functions_named(tree.last_part(name or "")):
        named = tree.enclosing(spot.node, *tree.CLASSES) if owner else spot.node
        is_same_kind = bool(owner) == (spot.node.type == "method_declaration")
        there = scopes_of(source.plugin.files[spot.file])
        if named and is_same_kind and there.declared_name(named).lower() == wanted:
            found.append(spot)
    return found[0] if len(found) == 1 else None


def _class_in(source: PluginSource, target: Spot) -> str | None:
    scopes, node = scopes_of(source.plugin.files[target.file]), target.node
    if tree.text(node) == "__CLASS__" and (owner := tree.enclosing(node, "class_declaration")):
        return scopes.declared_name(owner)
    if tree.text(node).endswith("::class"):
        return scopes.class_named(node.children[0])
    receiver = Receivers(scopes).of(node)
    return receiver.name if receiver else tree.string_value(node)


def required_arguments(function: Node) -> int:
    listed = function.child_by_field_name("parameters") or function
    parameters = [p for p in listed.named_children if p.type == "simple_parameter"]
    required = (
        n for n, p in enumerate(parameters, 1) if not p.child_by_field_name("default_value")
    )
    return max(required, default=0)


def passed_arguments(source: PluginSource, definitions: Definitions, hook: str) -> int | None:
    """The most that the hook passes. None if nothing on the site fires it."""
    fired = definitions.all.hook(hook, is_sure=True)
    counts = [fired.arguments] if fired else []
    if hook not in definitions.in_core.hooks:
        for _, call in source.calls_naming(hook, *_SCHEDULERS):
            given = tree.argument(call, _SCHEDULERS[tree.called_name(call)] + 1)
            is_listed = given and given.type == "array_creation_expression"
            if not given or (is_listed and "..." not in tree.text(given)):
                counts.append(len(given.named_children) if given else 0)
            else:
                counts.append(ANY_NUMBER)
    return max(counts, default=None)


def meant_hook(source: PluginSource, definitions: Definitions, hook: str) -> str | None:
    """The real hook that is one slip from this one, if nothing fires this one."""
    if hook in definitions.all.hooks:
        return None
    meant = _with_mended_prefix(hook)
    if not meant and not definitions.all.hook(hook):
        meant = _one_slip_from(hook, definitions.all.hooks)
    if not meant:
        return None
    # Where the plugin names it for another purpose, it may fire or schedule it.
    calls = (tree.enclosing(spot.node, *tree.CALLS) for spot in source.strings(hook))
    hooking = (*HOOKING, "remove_action", "remove_filter")
    return meant if all(call and tree.called_name(call) in hooking for call in calls) else None


def _with_mended_prefix(hook: str) -> str | None:
    for prefix in _PREFIXES:
        if hook.startswith(prefix):
            return None
        for length in range(len(prefix) - 1, len(prefix) + 2):
            start = hook[:length]
            is_known = start[-1:] in ("_", "-") and not start.startswith("admin_posts")
            if is_known and hook[length:] and _one_slip_from(start, [prefix]):
                return prefix + hook[length:]
    return None


def _one_slip_from(hook: str, real_names: Iterable[str]) -> str | None:
    plain, prefix = hook.lower().replace("-", "_"), re.split(r"[_/-]", hook)[0]
    for real in real_names:
        if abs(len(real) - len(hook)) > 1 or "*" in real:
            continue
        if plain == real.replace("-", "_"):
            return real
        # Another short prefix is another plugin's, as bp_head is. So is another number.
        is_foreign = len(prefix) <= 4 and prefix != hook and not real.startswith(prefix + "_")
        if is_foreign and sorted(real) != sorted(hook) and not hook.startswith(("wp", "adm")):
            continue
        if hook.startswith("wp") and len(prefix) == 3:
            continue
        if re.sub(r"\d", "", real) != re.sub(r"\d", "", hook) and is_one_slip(hook, real):
            return real
    return None


def is_one_slip(a: str, b: str) -> bool:
    """One character added, dropped or changed, or two neighbours swapped."""
    same = next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), None)
    if same is None:
        return abs(len(a) - len(b)) == 1
    a, b = a[same:], b[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
