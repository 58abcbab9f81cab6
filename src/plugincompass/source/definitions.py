"""What a site defines: PHP, WordPress, the dependencies and the plugin, in files loaded or not."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from plugincompass.source import php_versions
from plugincompass.source.optional_names import is_of_absent_extension

Kind = Literal["function", "class", "constant", "method", "class constant"]
ANY_NUMBER = 99
# With fewer fixed characters, a computed name such as "{$a}_{$b}" would match nearly anything.
_FEWEST_FIXED = 5
# WordPress makes these hooks of nothing but a post's status and type.
_STATUS = "(publish|future|draft|pending|private|trash|auto-draft)"
_STATUS_CHANGE = re.compile(rf"(new|{_STATUS})_to_{_STATUS}")
_STATUS_AND_TYPE = re.compile(rf"{_STATUS}_[\w-]+")


class Class(BaseModel):
    model_config = ConfigDict(defer_build=True)
    since: str = ""
    # With its interfaces and traits.
    parents: list[str] = []
    # In lower case, each with its version.
    methods: dict[str, str] = {}
    constants: list[str] = []


class Hook(NamedTuple):
    # The most that any place passes.
    arguments: int
    since: str


class Part(BaseModel):
    """A star in a hook's or constant's name stands for a computed piece."""

    model_config = ConfigDict(defer_build=True)
    functions: dict[str, str] = {}
    classes: dict[str, Class] = {}
    constants: list[str] = []
    hooks: dict[str, Hook] = {}


class Name(NamedTuple):
    kind: Kind
    # In full, without a leading backslash.
    name: str
    # The class of a method or class constant.
    owner: str = ""

    def __str__(self) -> str:
        shown = f"{self.owner}::{self.name}" if self.owner else self.name
        return f"{shown}()" if self.kind in ("function", "method") else shown


class Index:
    """Looks names up in some parts, in any capitals where PHP does."""

    def __init__(self, *parts: Part) -> None:
        self.parts = parts
        self.functions = {n.lower(): v for part in parts for n, v in part.functions.items()}
        self.constants = {name for part in parts for name in part.constants}
        self.classes: defaultdict[str, list[Class]] = defaultdict(list)
        self.hooks: dict[str, Hook] = {}
        for part in parts:
            for name, declared in part.classes.items():
                self.classes[name.lower()].append(declared)
            for name, hook in part.hooks.items():
                known = self.hooks.get(name, hook)
                self.hooks[name] = Hook(max(known.arguments, hook.arguments), known.since)

    def has(self, name: Name) -> bool:
        if name.kind == "constant":
            return name.name in self.constants or any(
                pattern.fullmatch(name.name) for pattern, _ in self._computed_constants
            )
        return name.name.lower() in (self.functions if name.kind == "function" else self.classes)

    def hook(self, name: str, *, is_sure: bool = False) -> Hook | None:
        """Not sure is a name that shares just one word with a computed one, as with `user_*`."""
        if name not in self.hooks and "transition_post_status" in self.hooks:
            if _STATUS_CHANGE.fullmatch(name):
                return Hook(1, "")
            if _STATUS_AND_TYPE.fullmatch(name):
                return Hook(3, "")
        if name in self.hooks:
            return self.hooks[name]
        keys = [key for pattern, key in self._computed_hooks if pattern.fullmatch(name)]
        if is_sure and all(len(re.findall(r"[^\W_]+", key)) < 2 for key in keys):
            return None
        return max((self.hooks[key] for key in keys), default=None)

    @cached_property
    def _computed_constants(self) -> list[tuple[re.Pattern[str], str]]:
        return _patterns(sorted(self.constants))

    @cached_property
    def _computed_hooks(self) -> list[tuple[re.Pattern[str], str]]:
        return _patterns(list(self.hooks))


def _patterns(names: Sequence[str]) -> list[tuple[re.Pattern[str], str]]:
    return [
        (re.compile(".+".join(map(re.escape, name.split("*")))), name)
        for name in names
        if 0 < name.count("*") < 5 and len(name.replace("*", "")) >= _FEWEST_FIXED
    ]


@dataclass
class Definitions:
    php: Part
    core: Part
    plugin: Part
    # By slug.
    dependencies: Mapping[str, Part] = field(default_factory=dict)
    extensions: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.all = Index(self.php, self.core, *self.dependencies.values(), self.plugin)
        self.own = Index(self.plugin)
        self.in_core = Index(self.core)
        self.in_plugins = Index(self.plugin, *self.dependencies.values())

    def has(self, name: Name) -> bool:
        """For a function, class or constant."""
        return self.all.has(name)

    def may_exist_elsewhere(self, name: Name) -> bool:
        """On another build or version of PHP."""
        return bool(php_versions.since(name.kind, name.name)) or is_of_absent_extension(
            name.name, self.extensions
        )

    def lineage(self, name: str) -> list[Class] | None:
        """A class with all that it inherits from. None if any of them is unknown."""
        seen, found, ahead = set(), [], [name.lower()]
        while ahead:
            if (key := ahead.pop()) not in seen:
                seen.add(key)
                if not (declared := self.all.classes.get(key)):
                    return None
                found += declared
                ahead += (parent.lower() for one in declared for parent in one.parents)
        return found

    def descendants(self, name: str) -> Iterator[str]:
        seen, ahead = {name.lower()}, [name.lower()]
        while ahead:
            fresh = self._children.get(ahead.pop(), set()) - seen
            seen |= fresh
            ahead += fresh
            yield from fresh

    @cached_property
    def _children(self) -> dict[str, set[str]]:
        children = defaultdict(set)
        for name, declared in self.all.classes.items():
            for parent in (parent for one in declared for parent in one.parents):
                children[parent.lower()].add(name)
        return children

    def lacks_member(self, member: Name, *, is_exact: bool, is_static: bool = False) -> bool:
        """Only if that is certain. Unless the class is exact, a subclass may bring the member."""
        wanted = {member.name.lower(), "__call", *["__callstatic"] * is_static}

        def may_have(owner: str) -> bool:
            if (lineage := self.lineage(owner)) is None:
                return True
            if member.kind == "method":
                return any(not wanted.isdisjoint(one.methods) for one in lineage)
            return any(member.name in one.constants for one in lineage)

        if may_have(member.owner):
            return False
        return is_exact or not any(map(may_have, self.descendants(member.owner)))
