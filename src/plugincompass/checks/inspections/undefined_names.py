"""Functions, classes, constants and methods that exist nowhere."""

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.inspections.site_definitions import definitions_of, in_own_files
from plugincompass.checks.site.request import EMPTY_AJAX
from plugincompass.checks.site.step import Step
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import ProbeData
from plugincompass.source import tree
from plugincompass.source.definitions import Name
from plugincompass.source.php_versions import removal_hint
from plugincompass.source.plugin_source import PluginSource
from plugincompass.source.reach import Way
from plugincompass.source.undefined import Undefined, UndefinedNames

UNDEFINED_NAME = FindingType(
    "undefined_name",
    "crash",
    "error",
    "The plugin uses a function, class, constant or method that exists nowhere on the site. "
    "It is a warning inside a function or method that the plugin never calls or hooks, and for "
    "a name that an add-on of the plugin may bring.",
    "Correct the name. If it is another plugin's, test that it exists before using it, or add "
    "that plugin to required_plugins.",
)


class _Existing(ProbeData):
    # Positions in the list that was asked about.
    existing: list[int]


@inspection("undefined-names", "crash")
async def undefined_names(session: AuditSession) -> None:
    """Checks that each function, class, constant and method that the source uses exists."""
    names = UndefinedNames(session.source, await definitions_of(session))
    found = await in_own_files(session, "names", names.in_file)
    existing = await _existing(session, sorted({n for one in found for n in one.use.names}))
    for undefined in found:
        if existing.isdisjoint(undefined.use.names):
            fault = _fault(undefined)
            if _is_never_called(session.source, undefined) or names.may_be_an_add_ons(undefined):
                fault.doubt = Doubt.NEVER_RUNS
            session.report(fault)


def _is_never_called(source: PluginSource, undefined: Undefined) -> bool:
    """In a function that the plugin names nowhere else, such as a leftover of an old release."""
    function = tree.enclosing(undefined.spot.node, "function_definition", "method_declaration")
    # PHP or a parent class may call a method that the plugin never names.
    if not function or undefined.way is Way.OPEN:
        return False
    name = tree.name_of(function)
    return len(list(source.identifiers(name))) == 1 and not any(source.strings(name))


async def _existing(session: AuditSession, names: list[Name]) -> set[Name]:
    """Those that the running plugin has after all, through an alias or a computed name."""
    if not names:
        return set()
    page = await Step(session).request(EMPTY_AJAX.with_call("defined", names=names))
    reply = page.reply(_Existing)
    return {names[position] for position in reply.existing} if reply else set()


def _fault(undefined: Undefined) -> Fault:
    (file, node), name, nearest = undefined.spot, undefined.use.names[-1], undefined.nearest
    message = f"The {name.kind} {name} does not exist, so PHP stops when it gets to this line."
    hint = f"The nearest real name is {nearest}. {UNDEFINED_NAME.remedy}" if nearest else None
    if nearest and undefined.lacks_import:
        keyword = {"function": "function ", "constant": "const "}.get(name.kind, "")
        hint = (
            f"Here PHP reads {tree.text(node)} as {name.name}. Write \\{nearest.name}, or add "
            f"`use {keyword}{nearest.name};` at the top of the file."
        )
    hint = (name.kind == "function" and removal_hint(tree.last_part(name.name))) or hint
    # PHP may give any line of the expression, or the first of a class.
    inherits = node.parent and node.parent.type.endswith(("_clause", "use_declaration"))
    first = (inherits and tree.enclosing(node, *tree.CLASSES)) or node.parent or node
    lines = range(tree.line_of(first), (node.parent or node).end_point.row + 2)
    origin = Origin("plugin", file, undefined.spot.line)
    places = [Origin("plugin", file, line) for line in lines]
    return Fault(UNDEFINED_NAME, origin, message, hint, str(name), foretells=places)
