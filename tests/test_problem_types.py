"""Every problem's code is declared, so that it has a doc, and no declaration outlives its code."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import plugincompass
from plugincompass.findings import host_problems, request_problems
from plugincompass.findings.finding_type import DECLARED

SOURCE = Path(plugincompass.__file__).parent
DECLARING_FILES = {Path(host_problems.__file__), Path(request_problems.__file__)}
PROBLEMS = {"InvalidRequest", "HostError", "NeedsMysql"}
# These are about the run, not its set-up, and are declared in other files.
DECLARED_ELSEWHERE = {"mysql_untested", "woocommerce_untested", "scenario_skipped"}


@cache
def syntax_trees() -> dict[Path, ast.Module]:
    return {path: ast.parse(path.read_bytes()) for path in SOURCE.rglob("*.py")}


def strings_in(node: ast.AST) -> set[str]:
    constants = (part.value for part in ast.walk(node) if isinstance(part, ast.Constant))
    return {value for value in constants if isinstance(value, str)}


def codes_passed(node: ast.AST, takers: dict[str, int]) -> Iterator[ast.expr]:
    """`takers` gives, for each function that takes a code, that argument's position."""
    for call in ast.walk(node):
        if isinstance(call, ast.Call):
            name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
            if name in takers:
                yield from call.args[takers[name] : takers[name] + 1]
                yield from (given.value for given in call.keywords if given.arg == "code")


def literals(code: ast.expr | None) -> set[str]:
    if isinstance(code, ast.IfExp):
        return literals(code.body) | literals(code.orelse)
    return strings_in(code) if isinstance(code, ast.Constant) else set()


def forwarding_helpers() -> Iterator[tuple[str, int, ast.expr | None]]:
    """Each function that hands a parameter on as a code, with its position and its default."""
    for tree in syntax_trees().values():
        for function in ast.walk(tree):
            if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
                continue
            names = [given.arg for given in function.args.args if given.arg not in ("self", "cls")]
            defaults = dict(zip(names[::-1], function.args.defaults[::-1], strict=False))
            for code in codes_passed(function, dict.fromkeys(PROBLEMS, 0)):
                if isinstance(code, ast.Name) and code.id in names:
                    yield function.name, names.index(code.id), defaults.get(code.id)


def codes_in_tables(tree: ast.Module) -> Iterator[str]:
    """A code that comes from the host's PHP is known here only as a key of `_REMEDIES`."""
    for node in tree.body:
        match node:
            case ast.Assign(targets=[ast.Name(id="_REMEDIES")], value=ast.Dict(keys=keys)):
                for key in keys:
                    yield from literals(key)


@cache
def raised_codes() -> set[str]:
    codes: set[str] = set()
    takers = dict.fromkeys(PROBLEMS, 0)
    for name, position, default in forwarding_helpers():
        takers[name] = position
        codes |= literals(default)
    for path, tree in syntax_trees().items():
        # Findings that are built in these two packages are about the plugin.
        judges_plugin = path.relative_to(SOURCE).parts[0] in ("checks", "findings")
        for code in codes_passed(tree, takers if judges_plugin else takers | {"Finding": 0}):
            codes |= literals(code)
        if PROBLEMS & {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}:
            codes.update(codes_in_tables(tree))
    return codes


def test_the_search_sees_each_way_of_giving_a_code():
    direct, by_helper, by_default = "invalid_request", "dependency_closed", "unusable_zip"
    in_table, as_finding = "host_trouble", "dependency_from_cache"
    assert {direct, by_helper, by_default, in_table, as_finding} <= raised_codes()


def test_every_raised_code_is_declared():
    assert raised_codes() - DECLARED.keys() - DECLARED_ELSEWHERE == set()


def test_every_declared_code_is_used():
    declared: set[str] = set()
    used: set[str] = set()
    for path, tree in syntax_trees().items():
        if path in DECLARING_FILES:
            declared.update(*map(literals, codes_passed(tree, {"_declare": 0})))
        else:
            used |= strings_in(tree)
    assert declared
    assert declared - used == set()
