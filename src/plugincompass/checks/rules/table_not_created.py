"""A missing table that activation is meant to create.

A plugin may ask for another's table that is not there. So its control is a fresh activation, which
must create no table at all.
"""

import shlex
from collections.abc import Iterator

from plugincompass.checks.actions.action import site_of, starting
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, rule
from plugincompass.findings import types
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.missing_tables import hook_that_makes
from plugincompass.findings.records import SqlError, Write
from plugincompass.source import tree

TABLE_NOT_CREATED = FindingType(
    "table_not_created",
    "behaviour",
    "error",
    "The plugin reads a table that its activation is meant to create, and activation creates none.",
    "Call register_activation_hook() with the main file's path, while that file loads. Inside a "
    "hook such as plugins_loaded or init, it comes too late.",
)


@rule()
def table_not_created(trace: Trace) -> Iterator[Suspicion]:
    if site_of(trace.journey) or trace.action.kind == "browser":
        return
    for seen in trace.faults:
        is_missing = seen.type is types.SQL_MISSING_TABLE and seen.is_plugins and not seen.doubt
        if is_missing and (hooking := hook_that_makes(table := seen.subject, trace.source)):
            place = f"{seen.origin.file}:{seen.origin.line}"
            message = f"Activation creates no table, so {table} is missing when {place} reads it."
            origin = Origin("plugin", hooking.file, tree.line_of(hooking.node))
            activation = Control((starting(trace.action.check, {}),), disproved_if(_tries_a_table))
            proof = {
                "wp_cli_command": f"wp db tables {shlex.quote(f'*{table}')} --all-tables-with-prefix"
            }
            fault = Fault(TABLE_NOT_CREATED, origin, message, subject="tables")
            yield Suspicion(fault, [activation], proof)
            return


def _tries_a_table(activation: Trace) -> bool:
    """A statement that is refused has a finding of its own."""
    records = activation.records
    is_refused = any("create table" in error.query.lower() for error in records.of(SqlError))
    is_made = any(write.verb == "create" for write in records.of(Write))
    return is_made or is_refused or not activation.is_sound
