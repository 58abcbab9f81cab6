"""A block that PHP is asked to register, and that WordPress turns down. Its own notice is the evidence."""

from collections.abc import Iterator

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.findings.block_errors import BLOCK_NOT_REGISTERED
from plugincompass.findings.fault import Fault
from plugincompass.findings.records import PhpError

_NOTICE = "Block type names must"
_MESSAGE = (
    "The block does not exist: WordPress finds no block.json there, and takes it for no valid name."
)
_HINT = "Give the folder that holds the block's block.json, or a name such as my-plugin/note."


@rule()
def block_refused(trace: Trace) -> Iterator[Suspicion]:
    for notice in (one for one in trace.records.of(PhpError) if _NOTICE in one.message):
        if (origin := trace.blame.of_stack(notice.stack)).source == "plugin":
            fault = Fault(BLOCK_NOT_REGISTERED, origin, _MESSAGE, _HINT)
            yield Suspicion(fault, proof={"assertions": {"not_contains": [_NOTICE]}})
