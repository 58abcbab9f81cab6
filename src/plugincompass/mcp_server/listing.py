"""What each tool says of itself. Every conversation pays for these bytes."""

from typing import Any

from mcp import types
from pydantic import BaseModel, Field

from plugincompass.mcp_server.schemas import Schema, input_schema, output_schema
from plugincompass.models.request import RunRequest
from plugincompass.models.result import Finding, RunResult
from plugincompass.models.site_request import SiteRequest
from plugincompass.run.readiness import HostState


class ConfigReport(BaseModel):
    settings: dict[str, Any] = Field({}, description="The values in force, secrets masked.")
    host: HostState | None = Field(None, description="Whether a test can start.")
    errors: list[Finding] = Field([], description="Why the settings could not be shown.")


TEST_TOOL = types.Tool(
    name="test_plugin_external_wp",
    title="Test a WordPress plugin",
    description=(
        "Install a plugin on a fresh, real WordPress, exercise what it registers, and run the "
        "scenarios in its plugincompass.yml, then yours. Call it after each change, with an "
        "absolute plugin_path. Keep lasting scenarios in that file; it takes these same keys. It "
        "repairs certain faults unless auto_fix is false. The status is passed, failed (fix the "
        "file and line given), invalid (fix the request) or error (the host's trouble). An "
        "error's reproduce holds scenarios that fail until it is fixed. coverage.unreached is "
        "code that never ran: write scenarios for it."
    ),
    input_schema=input_schema(RunRequest),
    output_schema=output_schema(RunResult),
)


def _site_input() -> Schema:
    """It refers to the test tool for a scenario's keys, which are half of the list's size."""
    keys = input_schema(SiteRequest)["properties"]
    scenarios = {
        "type": "array",
        "description": f"With all the keys that they have in {TEST_TOOL.name}.",
        "items": {
            "type": "object",
            "properties": {"name": {"type": "string"}, "type": {"type": "string"}},
            "additionalProperties": True,
        },
    }
    properties = {"site_id": keys["site_id"], "test_scenarios": scenarios, "sync": keys["sync"]}
    return {"type": "object", "properties": properties, "required": ["site_id", "test_scenarios"]}


SITE_TOOL = types.Tool(
    name="use_test_site",
    title="Use a kept test site",
    description=(
        "Run more scenarios on the site that a test kept, with its data and your edited files. "
        f"It answers like {TEST_TOOL.name}, but has no audit, so end with that tool."
    ),
    input_schema=_site_input(),
    output_schema={"type": "object"},
)
CONFIG_TOOL = types.Tool(
    name="external_wp_testing_config",
    title="Show the testing configuration",
    description="Show the testing settings, secrets masked, and whether the host is ready.",
    input_schema={"type": "object", "properties": {}, "additionalProperties": False},
    output_schema=output_schema(ConfigReport),
    annotations=types.ToolAnnotations(read_only_hint=True),
)
TOOLS = [TEST_TOOL, CONFIG_TOOL, SITE_TOOL]
