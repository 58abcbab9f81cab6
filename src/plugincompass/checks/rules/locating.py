"""The line to mend: where a handler starts, or where a value goes into markup or a query."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from selectolax.lexbor import LexborHTMLParser
from tree_sitter import Node

from plugincompass.checks.actions.trace import Trace
from plugincompass.findings.blame import Blame, first_origin
from plugincompass.findings.fault import Origin
from plugincompass.findings.records import Callback, Frame
from plugincompass.source import tree
from plugincompass.source.call_graph import declarations_of, function_around, reachable
from plugincompass.source.plugin_source import PluginSource, Spot, is_own_code

_MAKES_SAFE = re.compile(
    r"esc_\w+|wp_kses\w*|absint|intval|isset|empty|prepare|html\w+|checked|selected"
)
_SQL = re.compile(r"\b(SELECT|WHERE|INSERT|UPDATE|DELETE|ORDER BY|AND|LIKE|LIMIT|VALUES)\b")
_SHORTEST_CONTEXT, _LONGEST_CONTEXT = 6, 40
_MOST_APPEARANCES = 500
_READS_POSTS = (
    "get_posts",
    "get_post",
    "get_post_field",
    "get_pages",
    "get_results",
    "get_row",
    "get_the_title",
)


def code_of(source: PluginSource, callback: Callback | None) -> Spot | None:
    function = source.function_at(callback.file, callback.line) if callback else None
    return Spot(callback.file, function) if callback and function else None


def of_callback(blame: Blame, callback: Callback | None) -> Origin:
    return blame.of_callback(callback) if callback and callback.own else blame.main_file


def handler_line(blame: Blame, stack: Sequence[Frame]) -> Origin:
    """The line of the function that WordPress called, by which the request went on to write."""
    found = blame.main_file
    for frame in stack:
        origin = blame.of_frame(frame)
        if origin.source == "plugin":
            found = origin
        elif found.line:
            break
    return found


def _appearances(trace: Trace, key: str) -> Iterator[Spot]:
    """Where the value of that name is used, also by way of variables."""
    named = (*trace.source.strings(key), *trace.source.identifiers(key))
    spots = [spot for spot in named if is_own_code(spot.file)]
    for spot in islice(spots, _MOST_APPEARANCES):
        yield spot
        assignment = tree.enclosing(spot.node, "assignment_expression")
        if assignment and not _is_made_safe(spot.node):
            name = tree.text(assignment.child_by_field_name("left"))
            for use in tree.find_all(function_around(spot).node, "variable_name"):
                is_later = tree.text(use) == name and use.start_byte > assignment.end_byte
                if is_later and Spot(spot.file, use) not in spots:
                    spots.append(Spot(spot.file, use))


def _is_made_safe(node: Node) -> bool:
    call = tree.enclosing(node, *tree.CALLS)
    while call and not _MAKES_SAFE.fullmatch(tree.called_name(call)):
        call = tree.enclosing(call, *tree.CALLS)
    return bool(call)


def _written(node: Node) -> str:
    statement = tree.statement_of(node)
    is_simple = statement.type in ("expression_statement", "echo_statement", "return_statement")
    return tree.text(statement) if is_simple else ""


def that_ran(trace: Trace, spots: Iterable[Spot]) -> list[Spot]:
    """A template has no function to go by, so it comes last."""
    has_run = partial(trace.coverage.has_entered, trace.records)
    around = [(spot, tree.enclosing(spot.node, *tree.FUNCTIONS)) for spot in spots]
    # A request that was killed tells of no blocks, and neither does one that ran none.
    is_known = bool(trace.blocks) or (trace.coverage.is_on and trace.page.status == 200)
    inside = [s for s, f in around if f and (not is_known or has_run(s.file, s.line))]
    return [*inside, *(spot for spot, function in around if not function)]


def printing_line(trace: Trace, key: str, word: str) -> Origin:
    def prints(spot: Spot) -> bool:
        written, statement = _written(spot.node), tree.statement_of(spot.node)
        before = tree.text(statement.prev_sibling)
        is_output = written.startswith(("echo", "print")) or before.endswith("<?=")
        is_markup = bool(re.search(r"<\w|\w=\\?[\"']", written)) and not _SQL.search(written)
        return (is_output or is_markup) and not _is_made_safe(spot.node)

    keys = dict.fromkeys([key, re.split("[_-]", key)[-1]])
    spots = (spot for one in keys for spot in _appearances(trace, one) if prints(spot))
    found = _line_before(trace, word) or first_origin(that_ran(trace, spots))
    return found or _any_printing(trace) or of_callback(trace.blame, trace.action.callback)


def _line_before(trace: Trace, word: str) -> Origin | None:
    """The one line that ran and holds the words which the page has just before the live marker."""
    text, source = trace.page.text, trace.source
    for found in re.finditer(
        rf"(Sample zq\w{{0,4}}|[\w@.:/#-]{{1,14}})? {word}(?=\S{{1,7}} {word}=)", text
    ):
        tag = text[text.rfind("<", 0, found.start()) : found.end() + 200]
        if not LexborHTMLParser(tag).css_first(f"{word}, [{word}]"):
            continue
        before = text[max(0, found.start() - _LONGEST_CONTEXT) : found.start()].rpartition("\n")[2]
        for start in range(len(before) - _SHORTEST_CONTEXT + 1):
            places = [*islice(source.lines_holding(before[start:]), 20)]
            nodes = ((file, line, source.node_at(file, line)) for file, line in places)
            ran = [
                (f, line) for f, line, node in nodes if node and that_ran(trace, [Spot(f, node)])
            ]
            if ran:
                return Origin("plugin", *ran[0]) if len(ran) == 1 else None
    return None


def _any_printing(trace: Trace) -> Origin | None:
    """The one statement within the callback's reach that prints a value unescaped, if there is just one."""
    start, found = code_of(trace.source, trace.action.callback), []
    for file, function in reachable(trace.source, start) if start else ():
        for echo in tree.find_all(function, "echo_statement"):
            if not all(map(_is_made_safe, tree.find_all(echo, "variable_name"))):
                found.append(Spot(file, echo))
    return first_origin(found) if len(found) == 1 else None


def building_line(trace: Trace, key: str, stack: Sequence[Frame]) -> Origin | None:
    def builds(spot: Spot) -> bool:
        joined = tree.enclosing(spot.node, "encapsed_string", "binary_expression", "heredoc")
        return bool(joined and _SQL.search(tree.text(joined)))

    built = that_ran(trace, filter(builds, _appearances(trace, key)))
    sender = trace.blame.of_stack(stack)
    if sender.source != "plugin":
        return first_origin(built)
    node = trace.source.node_at(sender.file, sender.line)
    if node and _SQL.search(_written(node)):
        return sender
    return first_origin([spot for spot in built if spot.file == sender.file] or built) or sender


def posts_read(trace: Trace) -> list[Spot]:
    """The code that ran, and that takes a post's text or else fetches posts."""
    names = ("post_content", "post_excerpt", "WP_Query", *_READS_POSTS)
    spots = (spot for name in names for spot in trace.source.identifiers(name))
    return that_ran(trace, (s for s in spots if tree.enclosing(s.node, *tree.FUNCTIONS)))


def _fetches_posts(call: Node) -> bool:
    return tree.called_name(call) in _READS_POSTS or "WP_Query" in tree.text(call)[:20]


def _calls_in(function: Node) -> list[Node]:
    return [*tree.find_all(function, "object_creation_expression", *tree.CALLS)]


def reading_line(trace: Trace, admins_functions: Collection[tuple[str, int]]) -> Origin:
    """Where the callback fetches posts.

    A function that also serves wp-admin must fetch drafts, so there the fault is its caller's.
    """
    source = trace.source

    def is_admins(function: Spot) -> bool:
        return (function.file, function.line) in admins_functions

    start = code_of(source, trace.action.callback)
    for caller in reachable(source, start) if start else ():
        for call in _calls_in(caller.node) if caller == start or not is_admins(caller) else ():
            shared = filter(is_admins, declarations_of(source, tree.called_name(call), caller.file))
            within = (inner for function in shared for inner in _calls_in(function.node))
            if any(map(_fetches_posts, (call, *within))):
                return Origin("plugin", caller.file, tree.line_of(call))
    found = None if start else first_origin(posts_read(trace))
    return found or of_callback(trace.blame, trace.action.callback)
