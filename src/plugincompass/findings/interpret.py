"""From one step's journal records to faults."""

from collections.abc import Iterator

from plugincompass.findings import php_errors, sql_errors, types
from plugincompass.findings.blame import Blame
from plugincompass.findings.certainty import is_certain
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.records import (
    EarlyOutput,
    Fatal,
    FixedPath,
    Hang,
    HttpCall,
    Mail,
    PhpError,
    Record,
    Records,
    Rendered,
    SqlError,
    Write,
)
from plugincompass.findings.recursion import recursion_fault
from plugincompass.findings.site_limits import (
    follows_unanswered_call,
    is_complaint_of_blocked_call,
    read_only_core,
    stopped_mail,
    unanswered_call,
)

_COPE_WITHOUT_REPLY = (
    "This followed an HTTP call that got no reply here. Handle a failed call, and answer it with "
    "http_mocks to test the rest."
)


def interpret(records: Records, blame: Blame) -> Iterator[Fault]:
    # What goes wrong in a request after the host has refused a write may be for that alone.
    hindered: set[str] = set()
    for record in records:
        if isinstance(record, PhpError) and (limit := read_only_core(record, blame)):
            hindered.add(record.request)
            yield limit
        elif record.request not in hindered and (fault := _fault(record, records, blame)):
            yield fault


def _is_drop_ins(record: PhpError, blame: Blame) -> bool:
    """The SQLite drop-in trips over itself while it reports a query's error."""
    first = record.stack[0] if record.stack and blame.site.is_sqlite else None
    return bool(first and "/sqlite/" in first.file and blame.of_frame(first).source == "core")


def _fault(record: Record, records: Records, blame: Blame) -> Fault | None:
    match record:
        case Fatal():
            request = records.of_request(record.request)
            fault = php_errors.fatal_fault(record, request, blame)
            if follows_unanswered_call(record, request, blame) and not is_certain(fault):
                fault.lacked_reply, fault.hint = True, _COPE_WITHOUT_REPLY
            return fault
        case Hang():
            message = f"Timed out: still running after {record.seconds:.0f} s."
            if record.is_flooding:
                message = "Output without end: the page was cut off, and the code went on printing."
            origin = blame.of_stack(record.stack, is_fatal=True)
            recursion = recursion_fault(types.HANG, [record.stack], Origin("plugin"), blame)
            return recursion or Fault(types.HANG, origin, message)
        case PhpError():
            if is_complaint_of_blocked_call(record, records, blame) or _is_drop_ins(record, blame):
                return None
            fault = php_errors.survived_fault(record, blame)
            # An old WordPress on a new PHP raises hundreds.
            is_noise = fault.type is types.PHP_DEPRECATED and fault.origin.source == "core"
            return None if is_noise else fault
        case EarlyOutput():
            return php_errors.early_output_fault(record.stack[0], blame)
        case FixedPath():
            message = f"{record.message} is included by a fixed path from ABSPATH."
            origin = blame.of_stack(record.stack)
            return Fault(types.FIXED_PLUGIN_PATH, origin, message, subject=record.message)
        case SqlError(silenced=False):
            return sql_errors.sql_fault(record, records, blame)
        case HttpCall(outcome="blocked" | "unreachable"):
            return unanswered_call(record, blame)
        case Mail():
            return stopped_mail(record, blame)
        case Write(verb="create", sqlite=True) if blame.of_stack(record.stack).source == "plugin":
            return Fault(types.MYSQL_UNTESTED, Origin("host"), types.MYSQL_UNTESTED.meaning)
        case Rendered() if record.printed:
            return Fault(
                types.BLOCK_ECHOES if record.kind == "block" else types.SHORTCODE_ECHOES,
                blame.of_callback(record.callback),
                f"The {record.kind} {record.tag} echoes its output, which lands outside the "
                "content and corrupts REST replies.",
                subject=record.tag,
            )
    return None
