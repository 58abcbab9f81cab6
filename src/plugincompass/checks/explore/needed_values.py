"""The branches that a journey could have taken, and the values that they need."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.explore.values import matching
from plugincompass.checks.forms.sample_values import kind_of, sample_of
from plugincompass.source.inputs import key_of
from plugincompass.source.steering import Need, Want

UNKNOWN_ID = 987654
_MOST_LETTERS = 60


def opener_of(block: int, trace: Trace) -> Node | None:
    """The brace or colon of a branch. A function has none."""
    assert trace.coverage.markers
    file, known = trace.coverage.markers.blocks[block]
    root = None if known.is_function else trace.source.root(file)
    return root and root.descendant_for_byte_range(known.at - 1, known.at)


def branches_taken(trace: Trace) -> Iterator[tuple[int, Node]]:
    return ((id, opener) for id in sorted(trace.blocks) if (opener := opener_of(id, trace)))


def field_for(need: Need, names: Iterable[str]) -> str | None:
    """Code may know the field my_email as $email, and store it as _plugin_my_email."""
    keys, wanted = {key_of(name): name for name in names}, need.key
    alike = (
        n for key, n in keys.items() if key.endswith(f"_{wanted}") or wanted.endswith(f"_{key}")
    )
    return keys.get(need.key) or (None if need.carrier else next(alike, None))


def text_for(need: Need, sent: str) -> str:
    """`sent` is what the request had, and stays as far as it can."""
    match need.want:
        case Want.SOME:
            return sent or sample_of(kind_of(need.key) or "id", need.key)
        case Want.MISFIT:
            return str(UNKNOWN_ID) if kind_of(need.key) == "id" else "?"
        case Want.LENGTH:
            length = int(need.text)
            return f"{sent} {'a' * length}"[:length].strip().ljust(length, "a")
        case Want.MATCH:
            return matching(need.text, sent[:_MOST_LETTERS])
    return need.text
