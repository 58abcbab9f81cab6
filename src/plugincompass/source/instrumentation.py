"""The copy of a plugin that is deployed, in which blocks, exits, error handling and calls out tell the probe.

Text is only inserted, and holds no line break, so every line keeps its number. It must work with
no probe too, since a plugin's file can be requested directly.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from plugincompass.plugins.bundle import Bundle
from plugincompass.source import file_paths, tree
from plugincompass.source.blocks import parse_once
from plugincompass.source.markers import Markers
from plugincompass.source.plugin_source import is_own_code


class Insertion(NamedTuple):
    # A byte offset. Those at one offset keep the order of their producers.
    at: int
    text: str


@dataclass(frozen=True)
class Producer:
    # Found in the lower-cased text of any file that it changes. No other file is parsed.
    words: re.Pattern[bytes]
    # Given the file's name, its tree, and the smallest node around each match of `words`.
    insertions: Callable[[str, Node, list[Node]], Iterable[Insertion]]
    covers_libraries: bool


# It wraps the argument, so that operators bind as before and the mark is the last thing to run.
_MARK_EXIT = (
    "(static function ($status = 0) { "
    "$GLOBALS['plugincompass_exit'] = array(__FILE__, __LINE__); return $status; })("
)
# Where a bare `exit` is an expression, and not the name of something: the parent, and its field.
_BARE_EXIT_PLACES = {
    "expression_statement": None,
    "parenthesized_expression": None,
    "return_statement": None,
    "conditional_expression": None,
    "binary_expression": "right",
    "arrow_function": "body",
    "match_conditional_expression": "return_expression",
    "match_default_expression": "return_expression",
}
_HANDLING = (
    "set_error_handler",
    "restore_error_handler",
    "set_exception_handler",
    "error_reporting",
)
# Each has a stand-in in php/probe.
_CALLING_OUT = re.compile(
    r"curl_(?:init|reset|copy_handle|setopt(?:_array)?|exec|multi_add_handle)|get_headers"
    r"|p?fsockopen|stream_socket_client|socket_(?:connect|sendto)|ftp_(?:ssl_)?connect"
    r"|gethostbyname|checkdnsrr|dns_check_record|wp_http_validate_url|mb_send_mail|mail"
)
# Where a variable is only read or assigned, so that an array's element can stand in its place.
_PLAIN_USES = re.compile(
    r"\w+_expression|argument|array_element_initializer|(?:return|foreach)_statement"
)
_WITH_ARGUMENT = (r"ini_[gs]et(?=\W+error_reporting)", r"filter_input(?=\W+input_server)")


def _mark_exits(file: str, root: Node, words: list[Node]) -> Iterator[Insertion]:
    for word in words:
        if not word.parent or tree.text(word).lower() not in ("exit", "die"):
            continue
        if word.parent.type == "exit_statement":
            parts = word.parent.children
        elif call := _call_of(word):
            parts = call.children[-1].children
        elif _is_bare_exit(word, word.parent):
            parts = []
        else:
            continue
        brackets = [part for part in parts if part.type in ("(", ")")]
        if not brackets:
            yield Insertion(word.end_byte, f"({_MARK_EXIT}))")
        elif all(part.type != "variadic_placeholder" for part in parts):
            yield Insertion(brackets[0].end_byte, _MARK_EXIT)
            yield Insertion(brackets[-1].start_byte, ")")


def _is_bare_exit(word: Node, parent: Node) -> bool:
    if word.type != "name" or parent.type not in _BARE_EXIT_PLACES:
        return False
    field = _BARE_EXIT_PLACES[parent.type]
    return not field or parent.child_by_field_name(field) == word


def _call_of(word: Node) -> Node | None:
    """The call of the global function that this word names."""
    name = word
    if word.parent and word.parent.type == "qualified_name":
        name = word.parent
    call = name.parent
    is_global = word.type == "name" and tree.text(name).removeprefix("\\") == tree.text(word)
    is_call = call and call.type == "function_call_expression" and call.children[0] == name
    return call if is_global and is_call else None


def _route_to_stand_ins(file: str, root: Node, words: list[Node]) -> Iterator[Insertion]:
    # `use function curl_exec;` names PHP's own, and any other import does not.
    clauses = ((word, tree.enclosing(word, "namespace_use_clause")) for word in words)
    imported = {
        tree.text(word).lower()
        for word, clause in clauses
        if clause and not re.fullmatch(r"(function\s+)?\\?\w+", tree.text(clause))
    }
    for word in words:
        name = tree.text(word).lower()
        if name in imported or not (call := _call_of(word)):
            continue
        is_about_errors = tree.string_value(tree.argument(call, 0)) == "error_reporting"
        if name in (*_HANDLING, "filter_input") or is_about_errors or _CALLING_OUT.fullmatch(name):
            called = call.children[0]
            namespace = "__NAMESPACE__" if called == word else "''"
            yield Insertion(
                called.start_byte,
                r"(\function_exists('PluginCompass\stand_in_for') ? "
                rf"\PluginCompass\stand_in_for('{name}', {namespace}, __CLASS__) : '",
            )
            yield Insertion(called.end_byte, "')")


def _route_response_headers(file: str, root: Node, words: list[Node]) -> Iterator[Insertion]:
    """PHP sets $http_response_header for no wrapper but its own, and the probe's sets a global."""
    uses = [word for word in words if word.type == "variable_name"]
    if all(map(_is_plain_use, uses)):
        for use in uses:
            yield Insertion(use.start_byte, "$GLOBALS['")
            yield Insertion(use.end_byte, "']")


def _is_plain_use(variable: Node) -> bool:
    parent = variable.parent or variable
    is_a_name = parent.child_by_field_name("name") == variable
    is_in_text = tree.enclosing(variable, "encapsed_string", "heredoc", "shell_command_expression")
    return bool(_PLAIN_USES.fullmatch(parent.type)) and not (is_a_name or is_in_text)


def _route_paths(file: str, root: Node, words: list[Node]) -> Iterator[Insertion]:
    for word in words:
        if call := _call_of(word):
            yield from map(
                Insertion._make, file_paths.around_argument(tree.text(word).lower(), call)
            )


def _route_includes(file: str, root: Node, words: list[Node]) -> Iterator[Insertion]:
    for word in words:
        yield from map(Insertion._make, file_paths.around_included(word))


_INCLUDES = Producer(file_paths.INCLUDE_WORDS, _route_includes, covers_libraries=False)
PRODUCERS = (
    # First, so that these brackets open before any other text at the same offset.
    _INCLUDES,
    Producer(file_paths.FUNCTION_WORDS, _route_paths, covers_libraries=True),
    Producer(
        re.compile(rb"exit\b(?<!\wexit)|die\b(?<!\wdie)"), _mark_exits, covers_libraries=False
    ),
    Producer(
        re.compile("|".join([*_HANDLING, *_WITH_ARGUMENT]).encode()),
        _route_to_stand_ins,
        covers_libraries=True,
    ),
    Producer(
        re.compile(rf"(?<![\w$>])(?:{_CALLING_OUT.pattern})(?=\s*[(;,])".encode()),
        _route_to_stand_ins,
        covers_libraries=True,
    ),
    Producer(
        re.compile(rb"\$http_response_header\b"), _route_response_headers, covers_libraries=True
    ),
)


def instrumented(
    plugin: Bundle, producers: tuple[Producer, ...] = PRODUCERS, markers: Markers | None = None
) -> Bundle:
    """Given `markers`, it also marks the blocks of the plugin's own code, and lists them there."""
    own_code = (
        text for file, text in plugin.files.items() if file.endswith(".php") and is_own_code(file)
    )
    if not any(map(file_paths.FIXED_FOLDER.search, own_code)):
        producers = tuple(producer for producer in producers if producer is not _INCLUDES)
    for_libraries = tuple(producer for producer in producers if producer.covers_libraries)
    changed = {
        file: instrument(file, content, producers, markers)
        if is_own_code(file)
        else instrument(file, content, for_libraries)
        for file, content in plugin.files.items()
        if file.endswith(".php")
    }
    return replace(plugin, files={**plugin.files, **changed})


def instrument(
    file: str,
    content: bytes,
    producers: tuple[Producer, ...] = PRODUCERS,
    markers: Markers | None = None,
) -> bytes:
    lowered = content.lower()
    needed = tuple(producer for producer in producers if producer.words.search(lowered))
    # What follows __halt_compiler is found by its offset.
    if b"__halt_compiler" in lowered:
        return content
    # A marker is a statement, so it goes before anything else at its offset.
    insertions = markers.add(file, content) if markers else []
    insertions += _insertions(file, content, needed) if needed else []
    pieces, done = [], 0
    for at, text in sorted(insertions, key=lambda insertion: insertion[0]):
        pieces += [content[done:at], text.encode()]
        done = at
    return b"".join([*pieces, content[done:]])


@lru_cache(maxsize=4096)
def _insertions(file: str, content: bytes, producers: tuple[Producer, ...]) -> list[Insertion]:
    root = parse_once(content)
    if root.has_error:
        return []
    lowered = content.lower()
    found: list[Insertion] = []
    for producer in producers:
        matches = producer.words.finditer(lowered)
        nodes = (root.descendant_for_byte_range(*match.span()) for match in matches)
        found += producer.insertions(file, root, list(dict.fromkeys(filter(None, nodes))))
    return found
