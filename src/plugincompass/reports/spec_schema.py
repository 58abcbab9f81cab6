"""The JSON Schema of a spec file, made from the request's model."""

import json

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from plugincompass.models.request import RunRequest


class _AsWrittenInYaml(GenerateJsonSchema):
    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        # We read a bare 8.1 or true as text where text is due, and an editor does not.
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def render_spec_schema() -> str:
    schema = RunRequest.model_json_schema(schema_generator=_AsWrittenInYaml)
    # The command line names the plugin.
    del schema["required"]
    heading = {"$schema": _AsWrittenInYaml.schema_dialect, "title": "plugincompass.yml"}
    return json.dumps(heading | schema | heading, indent=2) + "\n"
