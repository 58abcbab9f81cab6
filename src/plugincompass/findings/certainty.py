"""The faults that no input, data or outside reply could have prevented."""

from collections.abc import Sequence

from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.php_messages import Cause

_CERTAIN_CAUSES = {
    Cause.UNDEFINED_FUNCTION,
    Cause.UNDEFINED_METHOD,
    Cause.UNDEFINED_CONSTANT,
    Cause.UNDEFINED_CLASS,
    Cause.REDECLARED,
    Cause.WRONG_METHOD_USE,
    Cause.TOO_FEW_ARGUMENTS,
}
_CERTAIN_TYPES = {
    types.PHP_PARSE_ERROR,
    types.CALLBACK_MISSING,
    types.EARLY_OUTPUT,
    types.SHORTCODE_ECHOES,
    types.BLOCK_ECHOES,
}


def is_certain(fault: Fault, others: Sequence[Fault] = ()) -> bool:
    """`others` are the faults of the same request."""
    if fault.type in _CERTAIN_TYPES or (fault.php and fault.php.cause in _CERTAIN_CAUSES):
        return True
    # A name that ends in "/.php" or "-.php" was put together from input that we left out.
    if fault.php and fault.php.cause is Cause.MISSING_FILE:
        return fault.php.name.endswith(".php") and fault.php.name[-5:-4] not in "/-"
    # A forgotten `global $wpdb;` ends in a call on null, as a missing argument does.
    return fault.type in types.FATAL and any(
        other.origin == fault.origin
        and other.php
        and other.php.cause is Cause.UNDEFINED_VARIABLE
        and other.php.name.startswith(("wpdb", "wp_"))
        for other in others
    )
