"""Telling endless recursion from work that is only slow or large."""

from collections import Counter
from collections.abc import Sequence

from plugincompass.findings.blame import Blame
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Frame
from plugincompass.source import tree

# In the innermost 80 frames. A menu or a tree of terms is seldom as deep.
_TIMES_ON_THE_STACK = 4
_HINT = (
    "Stop it before it calls itself again. In a hook's callback, remove the callback before doing "
    "what fires that hook, and add it back afterwards."
)


def recursion_fault(
    kind: FindingType, stacks: Sequence[Sequence[Frame]], stopped_at: Origin, blame: Blame
) -> Fault | None:
    """For a request that ran out of time or memory."""
    repeats = (Counter(map(blame.of_frame, stack)) for stack in stacks)
    lines = (
        o for counts in repeats for o, n in counts.items() if o.file and n >= _TIMES_ON_THE_STACK
    )
    # PHP's own limits leave no stack, but only the line that was running.
    if not (origin := next(lines, None) or _own_call(stopped_at, blame)):
        return None
    message = "Endless recursion: this line leads back to itself, until the request is stopped."
    return Fault(kind, origin, message, _HINT, "recursion")


def _own_call(origin: Origin, blame: Blame) -> Origin | None:
    """The line on which a function with no loop calls itself."""
    node = blame.source.node_at(origin.file, origin.line)
    function = tree.enclosing(node, "function_definition", "method_declaration") if node else None
    if not function or tree.find_all(function, "while_statement", "for_statement", "do_statement"):
        return None
    calls = (
        c for c in tree.find_all(function, *tree.CALLS) if not tree.text(c).startswith("parent")
    )
    own = (call for call in calls if tree.called_name(call) == tree.name_of(function).lower())
    return next((Origin("plugin", origin.file, tree.line_of(call)) for call in own), None)
