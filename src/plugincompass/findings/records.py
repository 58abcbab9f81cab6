"""The lines of a site's journal, each kind with its own type."""

import json
from typing import Any, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict

from plugincompass.models.problems import HostError


class Frame(NamedTuple):
    file: str
    line: int
    # What is called on that line.
    function: str = ""


class ProbeData(BaseModel):
    # PHP turns a name of digits into a number.
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


class Callback(ProbeData):
    name: str
    # Relative to the plugin if it is the plugin's own.
    file: str
    line: int
    own: bool
    exists: bool
    # The hook, shortcode, route or page that it serves.
    hook: str = ""
    priority: str = ""
    last_line: int = 0
    parameters: int = 0


class Asset(ProbeData):
    kind: Literal["style", "script"]
    handle: str
    file: str
    printed: bool
    # Its dependencies that are not registered.
    lacks: list[str]


class Record(ProbeData):
    request: str = ""
    step: str = ""
    message: str = ""
    # Innermost first.
    stack: list[Frame] = []


class Begin(Record):
    """A request or command has started."""


class Read(ProbeData):
    """The queries that one line of the plugin led to."""

    frame: Frame
    # Whether it asks for a list, such as posts or rows.
    is_list: bool
    queries: int
    # How many the first of them gave.
    rows: int


class End(Record):
    seconds: float
    cpu_seconds: float
    memory: int
    queries: int = 0
    # How many PHP files it loaded.
    files: int = 0
    assets: list[Asset] = []
    # The ids of the plugin's blocks that ran, if coverage is on.
    blocks: list[int] = []
    reads: list[Read] = []


class ShutDown(Record):
    """PHP has reached its shutdown functions, so it was not killed."""


class Stopped(Record):
    """We ended PHP ourselves."""


class Fatal(Record):
    label: Literal["Fatal error", "Parse error"]
    # The plugin's callbacks that may have been running, for an error with no stack.
    running: list[Callback] = []
    extensions: list[str] = []
    disabled: str = ""


class PhpError(Record):
    label: Literal["Warning", "Notice", "Deprecated"]


class Hang(Record):
    seconds: float
    # It had printed more than we read.
    is_flooding: bool = False


class MemorySample(Record):
    """A stack that was taken on the way to running out of memory."""


class EarlyOutput(Record):
    """Output has started before the headers."""


class SqlError(Record):
    query: str
    silenced: bool
    sqlite: bool


class Write(Record):
    """A query that changed the database."""

    verb: Literal["insert", "update", "delete", "create", "alter", "drop"]
    # Without the site's prefix.
    table: str
    # The option's name or the meta key, where the table has one.
    key: str = ""
    query: str
    # How many it changed. 1 for a statement that changes a table's shape.
    rows: int = 1
    # That of the row which it added.
    id: int = 0
    # The columns whose values the database changed to make them fit. Only the audit is told.
    altered: list[str] = []
    # The text columns whose words $wpdb made into a number.
    zeroed: list[str] = []
    sqlite: bool
    # It added or removed a page that we made to hold a shortcode.
    ours: bool = False


class SqlMarker(Record):
    """One of the audit's markers stood outside quotes in a query."""

    word: str
    query: str


class DatabaseDown(Record):
    """WordPress could not connect."""


class HttpCall(Record):
    url: str
    method: str
    # unreachable: the site itself, by a scheme or address family that it is not served on.
    outcome: Literal["sent", "mocked", "blocked", "unreachable"]
    # How long the caller would wait for it, where that is known.
    timeout: float = 0
    body: str = ""


class LoopbackFailed(Record):
    url: str


class Mail(Record):
    # With its headers.
    text: str
    # These are empty for what PHP's own mail() sent.
    to: str = ""
    subject: str = ""
    body: str = ""
    attachments: list[str] = []


class Rendered(Record):
    """A shortcode or block has run. `message` is what it returned."""

    kind: Literal["shortcode", "block"]
    tag: str
    printed: str
    callback: Callback


class Activated(Record):
    """`message` is the start of what was printed meanwhile."""

    plugin: str
    length: int
    callbacks: list[Callback]


class Deactivated(Record):
    plugin: str


class AjaxHandlers(Record):
    users: bool
    visitors: bool


class Redirect(Record):
    """wp_redirect() was called."""


class WpDie(Record):
    """wp_die() was called."""

    # Those that were running, outermost first.
    hooks: list[str] = []


class Exit(Record):
    """The plugin's own exit or die ended the request. The stack is that one line."""

    hooks: list[str] = []


class FixedPath(Record):
    """A plugin's file was included by way of ABSPATH. `message` is the path from there."""


class OptionAdded(Record):
    name: str


class OptionSize(Record):
    """The plugin has written an option."""

    name: str
    bytes: int
    is_autoloaded: bool


class NonceUse(Record):
    """The plugin made a nonce, or checked one."""

    use: Literal["made", "checked"]
    action: str
    # The nonce that was made, or what was offered as one.
    value: str
    is_valid: bool


class CronEvent(Record):
    """wp-cron.php is about to run an event."""

    hook: str
    has_callback: bool


class Refused(Record):
    """A `wp` command would have reached past the site."""


class CheckpointDone(Record):
    action: Literal["saved", "restored"]
    name: str
    milliseconds: float


class CheckpointFailed(Record):
    """The site's state could not be saved or restored."""


class Reply(Record):
    """The answer to a call. Its caller knows the type."""

    data: dict[str, Any]


_KINDS: dict[str, type[Record]] = {
    "begin": Begin,
    "end": End,
    "shut_down": ShutDown,
    "fatal": Fatal,
    "php_error": PhpError,
    "hang": Hang,
    "sample": MemorySample,
    "early_output": EarlyOutput,
    "sql_error": SqlError,
    "write": Write,
    "sql_marker": SqlMarker,
    "database_down": DatabaseDown,
    "http": HttpCall,
    "loopback_failed": LoopbackFailed,
    "mail": Mail,
    "shortcode": Rendered,
    "block": Rendered,
    "activated": Activated,
    "deactivated": Deactivated,
    "ajax": AjaxHandlers,
    "redirect": Redirect,
    "wp_die": WpDie,
    "exit": Exit,
    "fixed_path": FixedPath,
    "option": OptionAdded,
    "option_size": OptionSize,
    "nonce": NonceUse,
    "cron_event": CronEvent,
    "refused": Refused,
    "checkpoint": CheckpointDone,
    "checkpoint_failed": CheckpointFailed,
    "reply": Reply,
}
Kind = TypeVar("Kind", bound=Record)


class Records(list[Record]):
    def of(self, *kinds: type[Kind]) -> list[Kind]:
        return [record for record in self if isinstance(record, kinds)]

    def of_request(self, request: str) -> "Records":
        return Records(record for record in self if record.request == request)

    @property
    def has_crash(self) -> bool:
        return bool(self.of(Fatal, Hang))


def read_record(line: bytes) -> Record:
    try:
        envelope = json.loads(line)
        return _KINDS[envelope["kind"]].model_validate({**envelope["data"], **envelope})
    except (ValueError, LookupError, TypeError) as error:
        raise unreadable(line.decode(errors="replace"), error) from error


def unreadable(text: str, error: Exception) -> HostError:
    """Passing over it might hide the one error that the run was there to find."""
    return HostError(
        "journal_unreadable",
        f"The site reported something that cannot be read ({str(error)[:300]}): {text[:200]}",
        "Check the host's free disk space, then run again. If it persists, report it.",
    )
