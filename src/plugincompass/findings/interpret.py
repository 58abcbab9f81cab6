"""From one step's journal records to faults."""

from collections.abc import Iterator

from plugincompass.findings import php_errors, sql_errors, types
from plugincompass.findings.blame import Blame
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.php_messages import Cause
from plugincompass.findings.records import (
    EarlyOutput,
    Fatal,
    Hang,
    HttpCall,
    PhpError,
    Record,
    Records,
    Rendered,
    SqlError,
    Write,
)


def interpret(records: Records, blame: Blame) -> Iterator[Fault]:
    for record in records:
        if fault := _fault(record, records, blame):
            yield fault


def _fault(record: Record, records: Records, blame: Blame) -> Fault | None:
    match record:
        case Fatal():
            return php_errors.fatal_fault(record, records.of_request(record.request), blame)
        case Hang():
            message = f"Timed out: still running after {record.seconds:.0f} s."
            return Fault(types.HANG, blame.of_stack(record.stack, is_fatal=True), message)
        case PhpError():
            fault = php_errors.survived_fault(record, blame)
            # An old WordPress on a new PHP raises hundreds, and it was we who cut it off from home.
            is_noise = fault.type is types.PHP_DEPRECATED or (
                fault.php and fault.php.cause is Cause.WORDPRESS_ORG
            )
            return None if is_noise and fault.origin.source == "core" else fault
        case EarlyOutput():
            return php_errors.early_output_fault(record.stack[0], blame)
        case SqlError(silenced=False):
            return sql_errors.sql_fault(record, blame)
        case HttpCall(outcome="blocked"):
            origin = blame.of_stack(record.stack)
            # The query often holds a key.
            call = f"{record.method} {record.url.partition('?')[0]}"
            if origin.source != "core":
                return Fault(types.HTTP_BLOCKED, origin, f"Blocked {call}", subject=call)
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
