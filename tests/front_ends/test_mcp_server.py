import asyncio
import json

import psutil
import pytest
from mcp import Client, MCPError, StdioServerParameters

from tests.front_ends.support import COMMAND, HANGS, processes_during_hang, survivors
from tests.support import EXAMPLE

TEST, CONFIG = "test_plugin_external_wp", "external_wp_testing_config"


@pytest.fixture
def connect(cli_env, tmp_path):
    def client(**env):
        program, *arguments = [*COMMAND, "mcp"]
        return Client(
            StdioServerParameters(command=program, args=arguments, env=cli_env | env, cwd=tmp_path)
        )

    return client


@pytest.mark.server
async def test_a_client_lists_and_calls_the_tools(connect):
    progress = []

    async def note(number, total, message):
        progress.append((number, message))

    scenario = {"name": "Login page", "type": "endpoint", "url": "/vendor-login"}
    arguments = {"plugin_path": str(EXAMPLE), "test_scenarios": [scenario]}
    async with connect() as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        config = await client.call_tool(CONFIG)
        reply = await client.call_tool(TEST, arguments, progress_callback=note)

    assert list(tools) == [TEST, CONFIG, "use_test_site"]
    schema = tools[TEST].input_schema
    assert schema["required"] == ["plugin_path"]
    assert all(key.get("anyOf", [key])[0]["description"] for key in schema["properties"].values())
    assert "$ref" not in json.dumps(schema)
    assert "ok" in tools[TEST].output_schema["properties"]

    assert config.structured_content["host"]["kind"] == "embedded"
    assert "TEST_MAX_CONCURRENT" in config.content[0].text

    assert reply.content[0].text.startswith("PASSED"), reply.content[0].text
    assert not reply.is_error
    assert reply.structured_content["ok"] is True
    assert reply.structured_content["login_url"] in reply.content[0].text
    assert "Login page: passed" in [message for _, message in progress]
    assert len({number for number, _ in progress}) == len(progress)


async def test_bad_calls_are_answered_and_the_server_lives_on(connect):
    async with connect() as client:
        with pytest.raises(MCPError, match=TEST):
            await client.call_tool("test_plugin")
        typo = await client.call_tool(TEST, {"plugin_pth": "x"})
        empty = await client.call_tool(TEST)
        extra = await client.call_tool(CONFIG, {"verbose": True})
    assert typo.structured_content["status"] == empty.structured_content["status"] == "invalid"
    assert "did you mean 'plugin_path'" in typo.content[0].text
    assert extra.content[0].text.startswith("INVALID")
    assert typo.is_error and empty.is_error and extra.is_error


async def test_each_tool_reports_a_bad_setting(connect):
    async with connect(TEST_MAX_CONCURRENT="many") as client:
        replies = [
            await client.call_tool(TEST, {"plugin_path": str(EXAMPLE)}),
            await client.call_tool(CONFIG),
        ]
    for reply in replies:
        assert reply.content[0].text.startswith("INVALID")
        assert "TEST_MAX_CONCURRENT" in reply.structured_content["errors"][0]["message"]


async def test_cancelling_a_hung_call_leaves_no_process(connect, make_plugin):
    before = set(psutil.Process().children())
    async with connect() as client:
        (server,) = set(psutil.Process().children()) - before
        call = asyncio.create_task(client.call_tool(TEST, {"plugin_path": str(make_plugin(HANGS))}))
        family = await processes_during_hang(server)
        call.cancel()
        await asyncio.wait([call])
        assert await survivors(family) == []
        assert not (await client.call_tool(CONFIG)).is_error
