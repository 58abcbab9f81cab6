"""Resolves a name as PHP does: by the namespace and the `use` lines above it."""

from dataclasses import dataclass, field
from functools import lru_cache

from tree_sitter import Node

from plugincompass.source import tree
from plugincompass.source.definitions import Kind, Name

NAMES = ("name", "qualified_name", "relative_name")
CLASS_LIKE = (*tree.CLASSES, "anonymous_class")
_IMPORTS: dict[str, Kind] = {"function": "function", "const": "constant"}


def written(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


@dataclass
class Scope:
    start: int = 0
    # Empty, or with a backslash at its end.
    namespace: str = ""
    imports: dict[tuple[Kind, str], str] = field(default_factory=dict)

    def resolve(self, kind: Kind, name: str) -> tuple[Name, ...]:
        """What PHP tries, in order. Only functions and constants fall back on global names."""
        first, slash, rest = name.partition("\\")
        if slash and first.lower() in ("", "namespace"):
            return (Name(kind, self.namespace * bool(first) + rest),)
        if imported := self.imports.get(("class" if slash else kind, first.lower())):
            return (Name(kind, imported + slash + rest),)
        local = Name(kind, self.namespace + name)
        return (local,) if slash or kind == "class" else (local, Name(kind, name))

    def take_in(self, declaration: Node) -> None:
        group = declaration.child_by_field_name("body")
        prefix = "".join(
            f"{written(c)}\\" for c in declaration.children if c.type == "namespace_name"
        )
        kind: Kind = "class"
        for clause in (group or declaration).named_children:
            if clause.type == "namespace_use_clause":
                marks = [c.type for c in (*declaration.children, *clause.children)]
                usual: Kind = "class" if group else kind
                kind = next((_IMPORTS[mark] for mark in marks if mark in _IMPORTS), usual)
                name = (prefix + written(clause.named_children[0])).lstrip("\\")
                alias = written(clause.child_by_field_name("alias")) or tree.last_part(name)
                self.imports[kind, alias.lower()] = name


class Scopes:
    """Those of one file."""

    def __init__(self, root: Node) -> None:
        self._scopes = [Scope()]
        for node in root.children:
            inner = [node]
            if node.type == "namespace_definition":
                name, body = written(node.child_by_field_name("name")), node.children[-1]
                self._scopes.append(Scope(node.start_byte, name and f"{name}\\"))
                inner = body.children
            for declaration in inner:
                if declaration.type == "namespace_use_declaration":
                    self._scopes[-1].take_in(declaration)

    def at(self, node: Node) -> Scope:
        return next(scope for scope in self._scopes[::-1] if scope.start <= node.start_byte)

    def resolve(self, kind: Kind, node: Node) -> tuple[Name, ...]:
        return self.at(node).resolve(kind, written(node))

    def declared_name(self, declaration: Node) -> str:
        return self.at(declaration).namespace + written(declaration.child_by_field_name("name"))

    def class_named(self, node: Node) -> str | None:
        """Also for self, static, parent and $this, except where another class may be meant."""
        word = written(node).lower()
        if word not in ("self", "static", "parent", "$this"):
            return self.resolve("class", node)[0].name if node.type in NAMES else None
        owner = tree.enclosing(node, *CLASS_LIKE)
        if not owner or owner.type not in ("class_declaration", "enum_declaration"):
            return None
        if word != "parent":
            return self.declared_name(owner)
        base = next((child for child in owner.children if child.type == "base_clause"), None)
        return self.class_named(base.named_children[0]) if base else None


@lru_cache(maxsize=512)
def scopes_of(content: bytes) -> Scopes:
    return Scopes(tree.parse(content))
