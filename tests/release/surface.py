"""What programs may rely on, as plain data. At a release, keep it:

PYTHONPATH=RELEASE/src python -m tests.release.surface > tests/fixtures/surfaces/VERSION.json
"""

import asyncio
import enum
import inspect
import json
import pkgutil
import re
import sys
import tempfile
import types
import typing
from importlib import import_module
from pathlib import Path

import typer
from mcp import Client, StdioServerParameters
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

import plugincompass
import plugincompass.models
from plugincompass.builder.gate import agent_environment
from plugincompass.cli.app import app as command_line
from plugincompass.web.app import build_app
from tests.front_ends.support import COMMAND
from tests.stack.client import environment


def breaks(released, today, path=""):
    """What `today` has lost or newly demands. Lists and dicts may grow; all else must be equal."""
    if isinstance(released, dict) and isinstance(today, dict):
        for key, promised in released.items():
            if key in today:
                yield from breaks(promised, today[key], f"{path}/{key}")
            elif (key, promised) != ("required", True):
                yield f"{path}/{key} is gone"
        for key in today.keys() - released.keys():
            if (key, today[key]) == ("required", True):
                yield f"{path} is now required"
            elif isinstance(today[key], dict) and today[key].get("required") is True:
                yield f"{path}/{key} is new and required"
    elif isinstance(released, list) and isinstance(today, list):
        yield from (f"{path} has lost {item}" for item in released if item not in today)
    elif released != today:
        yield f"{path} was {released}, and is {today}"


def _types(hint):
    """One entry for each alternative, however deep, so that a wider type is a longer list."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Annotated:
        return _types(arguments[0])
    if origin is typing.Literal:
        return [repr(value) for value in arguments]
    if origin in (typing.Union, types.UnionType) or isinstance(hint, list):
        return [name for part in arguments or hint for name in _types(part)]
    if origin and arguments:
        inner = ((place, name) for place, part in enumerate(arguments) for name in _types(part))
        return [f"{origin.__name__}[{place}: {name}]" for place, name in inner]
    return [getattr(hint, "__name__", str(hint))]


def _default(value):
    # A model's own defaults are kept under its class, where more may be added.
    if isinstance(value, BaseModel):
        return type(value).__name__
    return json.dumps(to_jsonable_python(value, fallback=lambda odd: type(odd).__name__))


def _signature(function):
    signature = inspect.signature(function, eval_str=True)
    arguments = {}
    for position, (name, given) in enumerate(signature.parameters.items()):
        facts = arguments[name] = {"types": _types(given.annotation)}
        if given.kind in (given.POSITIONAL_ONLY, given.POSITIONAL_OR_KEYWORD):
            facts["position"] = position
        if given.kind in (given.KEYWORD_ONLY, given.POSITIONAL_OR_KEYWORD):
            facts["by_name"] = True
        if given.default is not given.empty:
            facts["default"] = _default(given.default)
        elif given.kind not in (given.VAR_POSITIONAL, given.VAR_KEYWORD):
            facts["required"] = True
    returns = _types(signature.return_annotation)
    return {
        "arguments": arguments,
        "returns": returns,
        "async": inspect.iscoroutinefunction(function),
    }


def _field(name, field):
    alias = field.validation_alias or name
    facts = {"types": _types(field.annotation), "read_as": getattr(alias, "choices", [alias])}
    facts["written_as"] = field.serialization_alias or name
    if field.is_required():
        return facts | {"required": True}
    return facts | {"default": _default(field.get_default(call_default_factory=True))}


def _class(kind):
    if issubclass(kind, enum.Enum):
        return {member.name: _default(member.value) for member in kind}
    if not issubclass(kind, BaseModel):
        bases = [base.__name__ for base in kind.__mro__[1:-1]]
        return {"bases": bases, "arguments": _signature(kind)["arguments"]}
    fields = {name: _field(name, field) for name, field in kind.model_fields.items()}
    for name, field in kind.model_computed_fields.items():
        fields[name] = {
            "types": _types(inspect.signature(field.wrapped_property.fget).return_annotation)
        }
    return {"fields": fields, "takes_field_names": bool(kind.model_config.get("validate_by_name"))}


def python():
    offered = {name: getattr(plugincompass, name) for name in plugincompass.__all__}
    offered["builder.gate.agent_environment"] = agent_environment
    return {
        name: _class(thing) if inspect.isclass(thing) else _signature(thing)
        for name, thing in offered.items()
    }


def _model_names():
    for entry in pkgutil.walk_packages(plugincompass.models.__path__, "plugincompass.models."):
        for name, kind in inspect.getmembers(import_module(entry.name), inspect.isclass):
            if kind.__module__ == entry.name and not name.startswith("_"):
                yield f"{entry.name}.{name}"


def models(names):
    """A class may move, if it can still be imported by its old name."""
    return {name: _class(pkgutil.resolve_name(name)) for name in names}


def commands(command=None):
    command = command or typer.main.get_command(command_line)
    taken = {}
    positional = [given for given in command.params if given.param_type_name == "argument"]
    for given in command.params:
        facts = {"required": True} if given.required else {"default": _default(given.default)}
        if given in positional:
            taken[f"argument {positional.index(given) + 1}"] = facts
        else:
            facts["takes_value"] = not given.is_flag
            taken |= dict.fromkeys([*given.opts, *given.secondary_opts], facts)
        if given.multiple or given.nargs == -1:
            facts["repeats"] = True
    return taken | {name: commands(sub) for name, sub in getattr(command, "commands", {}).items()}


def _keys(schema, root, *, is_input, within=()):
    """A JSON Schema's keys at every depth. Only of an input does it matter which are required."""
    if reference := schema.get("$ref"):
        schema = root
        for part in reference.split("/")[1:]:
            schema = schema[part]
        if reference in within:
            return {}
        within = (*within, reference)
    found = {}
    for part in [*schema.get("anyOf", []), *filter(None, [schema.get("items")])]:
        found |= _keys(part, root, is_input=is_input, within=within)
    for name, part in schema.get("properties", {}).items():
        found[name] = _keys(part, root, is_input=is_input, within=within)
        if is_input and name in schema.get("required", []):
            found[name]["required"] = True
    return found


async def tools(settings):
    program, *arguments = [*COMMAND, "mcp"]
    env = environment(settings)
    async with Client(StdioServerParameters(command=program, args=arguments, env=env)) as client:
        listed = (await client.list_tools()).tools
    return {
        tool.name: {
            "arguments": _keys(tool.input_schema, tool.input_schema, is_input=True),
            "result": _keys(tool.output_schema, tool.output_schema, is_input=False),
        }
        for tool in listed
    }


def _paths(routes):
    for route in routes:
        if included := getattr(route, "original_router", None):
            yield from _paths(included.routes)
        else:
            yield from (
                f"{method} {route.path}" for method in getattr(route, "methods", None) or ["*"]
            )


def routes(settings):
    app = build_app(settings, "token")
    document = app.openapi()
    # The document leaves out pages and /mcp.
    found = {path: {} for path in _paths(app.routes)}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            taken = {
                given["name"]: {"required": True} if given["required"] else {}
                for given in operation.get("parameters", [])
            }
            for body in operation.get("requestBody", {}).get("content", {}).values():
                taken |= _keys(body["schema"], document, is_input=True)
            statuses = [status for status in operation["responses"] if status.startswith("2")]
            found[f"{method.upper()} {path}"] = {"takes": taken, "statuses": statuses}
    return found


def _documented_codes():
    page = Path(plugincompass.__file__).parents[2] / "docs/findings.md"
    first_cells = re.findall(r"^\|([^|]*)\|", page.read_text(), re.M)
    return sorted(set(re.findall(r"`(\w+)`", " ".join(first_cells))))


def _as_text(data, indent=""):
    """JSON with short values on one line, so that it can be read."""
    whole = json.dumps(data)
    if not isinstance(data, dict) or len(whole) <= 160:
        return whole
    lines = (f"{indent} {json.dumps(k)}: {_as_text(v, indent + ' ')}" for k, v in data.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        private = plugincompass.Settings(home=home)
        surface = {
            "python": python(),
            "models": models(_model_names()),
            "commands": commands(),
            "tools": asyncio.run(tools(private)),
            "routes": routes(private),
            "codes": _documented_codes(),
        }
    sys.stdout.write(_as_text(surface) + "\n")
