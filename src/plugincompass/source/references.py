"""The places that lead to one of the plugin's files, classes or functions."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from tree_sitter import Node

from plugincompass.source import tree
from plugincompass.source.plugin_source import PluginSource, Spot, is_own_code
from plugincompass.source.scopes import CLASS_LIKE, scopes_of

INCLUDES = (
    "require_expression",
    "require_once_expression",
    "include_expression",
    "include_once_expression",
)
_ONLY_ASKING = re.compile(
    r"(remove|has)_(action|filter)|\w+_exists|is_(callable|readable|file|a)"
    r"|\w+_url|add_query_arg|in_array|stri?pos"
)
_LISTS_FOLDER = re.compile(rb"\b(glob|scandir|readdir)\s*\(|DirectoryIterator")
_INCLUDE_IN_COMMENT = re.compile(rb"//[ \t]*(?:require|include)(?:_once)?\b.*;")
_NOT_LEADING = ("namespace_use_clause", "named_type", "binary_expression", "namespace_name")


class References:
    def __init__(self, source: PluginSource) -> None:
        self._source = source
        self._includes: dict[str, list[Spot]] = {}

    def includes_of(self, file: str) -> list[Spot]:
        """The strings that give its path, or the end of that. Class maps lead nowhere."""
        if file not in self._includes:
            self._includes[file] = []
            for other, node in self._source.nodes_holding(posixpath.basename(file)):
                path = re.sub(r"^[./]*/", "", tree.text(node))
                is_meant = f"/{file}".endswith(f"/{path}") and other != file
                if is_meant and is_own_code(other) and not _only_asks(node):
                    self._includes[file].append(Spot(other, node))
        return self._includes[file]

    def may_be_loaded(self, file: str) -> bool:
        """For a file whose path is nowhere in the plugin's own code. Else it is a leftover."""
        stem = posixpath.basename(file).removesuffix(".php").encode(errors="replace")
        in_full = file.encode(errors="replace")
        if in_full in self._loaders or b"./" + stem + b".php" in self._loaders:
            return True
        if re.search(rb"[/'\"]" + re.escape(stem) + rb"\.php", self._includes_in_comments):
            return False
        return self._lists_folders or (
            self._computes_paths and any(self._source.strings(stem.decode()))
        )

    @cached_property
    def _loaders(self) -> bytes:
        files = self._source.plugin.files
        ends = ("block.json", "composer.json", "autoload_files.php")
        return b"\n".join(files[name] for name in files if name.endswith(ends))

    @cached_property
    def _includes_in_comments(self) -> bytes:
        own = (self._source.plugin.files[f] for f in self._source.php_files if is_own_code(f))
        return b"\n".join(line for text in own for line in _INCLUDE_IN_COMMENT.findall(text))

    @cached_property
    def _lists_folders(self) -> bool:
        return self._own_code_has(_LISTS_FOLDER)

    @cached_property
    def _computes_paths(self) -> bool:
        return self._own_code_has(re.compile(rb"""(['"}]|%s|\$\w+)\.php['"]"""))

    def _own_code_has(self, pattern: re.Pattern[bytes]) -> bool:
        own = filter(is_own_code, self._source.php_files)
        return any(pattern.search(self._source.plugin.files[name]) for name in own)

    def to_class(self, declared: Spot) -> Iterator[Spot]:
        name = tree.name_of(declared.node)
        full = self._class_of(declared.file, declared.node)
        for file, node in self._source.identifiers(name):
            if node.parent and node.parent.type == "qualified_name":
                node = node.parent
            parent = node.parent or node
            if parent.child_by_field_name("alias") and tree.text(node).lstrip("\\") == full:
                yield Spot(file, node)
            if parent.type in (*_NOT_LEADING, *tree.CLASSES) or _is_inside(file, node, declared):
                continue
            if scopes_of(self._source.plugin.files[file]).class_named(node) != full:
                continue
            if is_own_code(file) and not _only_asks(node):
                yield Spot(file, node)
        for spot in self._source.strings(name):
            # A string gives a class in full, unless it is joined to a namespace.
            is_joined = spot.node.parent and spot.node.parent.type == "binary_expression"
            if not is_joined and (tree.string_value(spot.node) or "").lstrip("\\") != full:
                continue
            if not (_is_inside(*spot, declared) or _only_asks(spot.node)) and is_own_code(
                spot.file
            ):
                yield spot

    def to_function(self, declared: Spot) -> Iterator[Spot]:
        name = tree.name_of(declared.node)
        is_method = declared.node.type == "method_declaration"
        has_namesakes = is_method and any(islice(self._source.functions_named(name), 1, 2))
        for file, node in self._source.identifiers(name):
            call = node.parent
            if call and call.type == "qualified_name":
                call = call.parent
            if not call or call.type not in tree.CALLS or _is_inside(file, node, declared):
                continue
            if is_method == (call.type == "function_call_expression"):
                continue
            if not has_namesakes or self._may_mean(Spot(file, call.children[0]), declared):
                yield Spot(file, call)
        for file, literal in self._source.strings(name):
            holder = literal.parent and literal.parent.parent
            is_pair = holder and holder.type == "array_creation_expression"
            if is_method and not (is_pair or tree.enclosing(literal, "arguments")):
                continue
            if has_namesakes and holder and is_pair:
                target = holder.named_children[0].children[0]
                if not self._may_mean(Spot(file, target), declared):
                    continue
            if not _only_asks(literal):
                yield Spot(file, literal)

    def _class_of(self, file: str, declaration: Node) -> str:
        return scopes_of(self._source.plugin.files[file]).declared_name(declaration)

    def _may_mean(self, receiver: Spot, method: Spot) -> bool:
        owner = tree.enclosing(method.node, *CLASS_LIKE) or method.node
        text = tree.text(receiver.node)
        if text in ("$this", "self", "static", "__CLASS__", "self::class", "static::class"):
            return receiver.file == method.file
        return tree.name_of(owner).encode("latin-1") in self._source.plugin.files[receiver.file]


def _is_inside(file: str, node: Node, outer: Spot) -> bool:
    return file == outer.file and outer.node.start_byte <= node.start_byte < outer.node.end_byte


def _only_asks(node: Node) -> bool:
    comparison = tree.enclosing(node, "binary_expression", "compound_statement")
    if comparison and "=" in tree.text(comparison.child_by_field_name("operator")):
        return True
    call = tree.enclosing(node, *tree.CALLS, "compound_statement")
    return bool(call and _ONLY_ASKING.fullmatch(tree.called_name(call)))
