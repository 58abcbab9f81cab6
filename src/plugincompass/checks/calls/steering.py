"""A callback's code, and whether another call could reach more of it."""

from plugincompass.checks.site.session import SiteSession
from plugincompass.findings.records import Callback
from plugincompass.source import tree
from plugincompass.source.call_graph import reachable
from plugincompass.source.plugin_source import Spot


def code_of(session: SiteSession, callback: Callback | None) -> Spot | None:
    function = session.source.function_at(callback.file, callback.line) if callback else None
    return Spot(callback.file, function) if callback and function else None


def has_more_to_reach(session: SiteSession, callback: Callback | None) -> bool:
    """True where we cannot tell."""
    if not (session.coverage.is_on and (start := code_of(session, callback))):
        return True
    return any(
        session.coverage.unreached_in(file, tree.line_of(node), node.end_point.row + 1)
        # Coverage does not count these branches.
        or tree.find_all(node, "match_expression")
        for file, node in reachable(session.source, start)
    )


def is_steered(step: str) -> bool:
    """A variation, named "… with …" or "… once …". Whether it is tried depends on what has run so far."""
    return " with " in step or " once " in step
