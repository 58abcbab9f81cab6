"""PHP's error messages, parsed once. Nothing else matches their words."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from plugincompass.findings.records import Frame


class Cause(Enum):
    INVALID_CALLBACK = auto()
    UNDEFINED_FUNCTION = auto()
    UNDEFINED_METHOD = auto()
    UNDEFINED_CLASS = auto()
    UNDEFINED_CONSTANT = auto()
    UNDEFINED_KEY = auto()
    UNDEFINED_VARIABLE = auto()
    REDECLARED = auto()
    # Private, not static, or with no $this.
    WRONG_METHOD_USE = auto()
    TOO_FEW_ARGUMENTS = auto()
    # Given to a function that is written in PHP.
    WRONG_ARGUMENT_TYPE = auto()
    # Given to one of PHP's own functions.
    WRONG_ARGUMENT_COUNT = auto()
    MISSING_FILE = auto()
    SYNTAX = auto()
    OUT_OF_MEMORY = auto()
    OUT_OF_TIME = auto()
    HEADERS_SENT = auto()
    DISK_FULL = auto()
    NOT_WRITABLE = auto()
    # PHP's own MySQL functions, used beside $wpdb.
    NATIVE_MYSQL = auto()
    OTHER = auto()


# The first that matches wins. Its first group that matched is the name.
_PATTERNS = {
    Cause.DISK_FULL: r"No space left on device",
    Cause.INVALID_CALLBACK: r"""valid callback.*?(?:(?:function|method) ["']([^"']+)["']"""
    r"""|method \S*?(\w+)\(\)|class ["'](.+?)["'](?! does not have))""",
    Cause.UNDEFINED_FUNCTION: r"undefined function ([\w\\]+)\(",
    Cause.UNDEFINED_METHOD: r"undefined method (\S+)\(",
    Cause.UNDEFINED_CLASS: r"""(?:Class|Interface|Trait) ["']([\w\\]+)["'] not found""",
    Cause.UNDEFINED_CONSTANT: r"""[Uu]ndefined (?:class )?constant ["']?([\w\\:]+)""",
    Cause.UNDEFINED_KEY: r"""Undefined (?:array key|index:|offset:) "?([^"]*)""",
    Cause.UNDEFINED_VARIABLE: r"Undefined variable:? \$?(\w+)",
    Cause.REDECLARED: r"Cannot (?:re)?declare (?:class |function )?([\w\\]+)",
    Cause.WRONG_METHOD_USE: r"(?:private|protected|Non-static) method (\S+)\(|\$this when not",
    Cause.TOO_FEW_ARGUMENTS: r"Too few arguments to function (\S+)\(",
    Cause.WRONG_ARGUMENT_TYPE: r"TypeError: .* given, called in ",
    Cause.WRONG_ARGUMENT_COUNT: r"ArgumentCountError: (\w+)\(\) expects",
    Cause.MISSING_FILE: r"Failed opening required '([^']*)'",
    Cause.SYNTAX: r"syntax error|Unclosed|Unmatched",
    Cause.OUT_OF_MEMORY: r"Allowed memory size|call stack size",
    Cause.OUT_OF_TIME: r"^Maximum execution time",
    Cause.HEADERS_SENT: r"output started at",
    Cause.NOT_WRITABLE: r"^\w+\(([^)]*)\): .*(?:Read-only file system|Permission denied|resource busy)",
    Cause.NATIVE_MYSQL: r"\bmysqli|WP_(?:SQLite|MySQL_On_SQLite)|SQLSTATE\[HY000\] \[2002\]",
}
_PLACE_AT_THE_END = re.compile(r"( and defined)? in /(?!.* in /).*:\d+$")
_OTHER_PLACE = re.compile(r"(?:output started at|previously declared in) (.+):(\d+)\)")
_TRACE_LINE = re.compile(r"^#\d+ (.+?)\((\d+)\): (?:[\w\\]+(?:->|::))?(\w*)", re.M)
_FROM_A_VALUE = re.compile(
    r"Undefined (array key|index|offset)|\bnull\b|on (bool|false|string)|(bool|false|string) given"
    r"|of type (bool|string)|string offset|by zero|Uncaught \S*Exception|ValueError|non-numeric"
    r"|Unsupported operand|Failed (to open|opening)",
    re.I,
)


@dataclass(frozen=True)
class PhpMessage:
    # Without the stack trace, and without the place at its end.
    text: str
    cause: Cause
    # The function, class, key or file that it names.
    name: str
    # Where output started, or a name was first declared.
    other_place: Frame | None
    # The stack that PHP writes into an uncaught exception's message.
    trace: tuple[Frame, ...]
    # Whether an empty or absent value is enough to raise it.
    may_come_from_input: bool

    @property
    def short_name(self) -> str:
        return self.name.rpartition("\\")[2]


@lru_cache(maxsize=256)
def parse_message(message: str) -> PhpMessage:
    text = message.partition("\nStack trace:")[0]
    text = _PLACE_AT_THE_END.sub("", text) if text.startswith("Uncaught") else text
    cause, name = Cause.OTHER, ""
    for candidate, pattern in _PATTERNS.items():
        if found := re.search(pattern, text):
            cause, name = candidate, next(filter(None, found.groups()), "")
            break
    place = _OTHER_PLACE.search(text)
    return PhpMessage(
        text=text,
        cause=cause,
        name=name,
        other_place=Frame(place[1], int(place[2])) if place else None,
        trace=tuple(
            Frame(file, int(n), called) for file, n, called in _TRACE_LINE.findall(message)
        ),
        may_come_from_input=bool(_FROM_A_VALUE.search(text)),
    )
