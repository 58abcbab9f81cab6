"""JSON Schemas for the tools, in the plain form that every client and model accepts."""

from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]


def input_schema(model: type[BaseModel]) -> Schema:
    """Self-contained, because some clients drop `$defs` before the model sees the schema."""
    schema = model.model_json_schema()
    return _plain(schema, schema.pop("$defs", {}))


def output_schema(model: type[BaseModel]) -> Schema:
    schema = model.model_json_schema(mode="serialization")
    # A recursive model's root is a bare reference, and MCP wants an object there.
    if reference := schema.pop("$ref", None):
        schema |= schema["$defs"][reference.rpartition("/")[2]]
    return schema


def _plain(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    schema = {key: value for key, value in schema.items() if key != "title" and value is not None}
    if reference := schema.pop("$ref", None):
        return _plain(definitions[reference.rpartition("/")[2]] | schema, definitions)
    if "anyOf" in schema:
        # Leaving a key out means the same as null, so null need not be offered.
        choices = [_plain(c, definitions) for c in schema.pop("anyOf") if c != {"type": "null"}]
        return (choices[0] if len(choices) == 1 else {"anyOf": choices}) | schema
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _plain(schema[key], definitions)
    if properties := schema.get("properties"):
        schema["properties"] = {name: _plain(p, definitions) for name, p in properties.items()}
    return schema
