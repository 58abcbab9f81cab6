import json

import pytest

from plugincompass.builder.gate import agent_environment
from plugincompass.models.problems import InvalidRequest

OWN = {"model": "a/b", "permission": "ask", "mcp": {"docs": {"type": "remote", "url": "x"}}}
INHERITED = {
    "PATH": "/bin",
    "TEST_WP_HOST": "wp.example",
    "PLUGINCOMPASS_TOKEN": "secret",
    "OPENCODE_EXTRA_MCP_SERVERS": "[]",
    "OPENCODE_CONFIG_CONTENT": json.dumps(OWN),
}


@pytest.mark.parametrize("value", [False, None, 1, "true", [True], {"on": True}])
def test_nothing_but_true_opens_it(value, tmp_path):
    env = agent_environment({"externalTestingEnabled": value}, tmp_path, INHERITED)
    assert set(env) == {"PATH", "OPENCODE_CONFIG_CONTENT", "OPENCODE_DISABLE_PROJECT_CONFIG"}
    servers = json.loads(env["OPENCODE_CONFIG_CONTENT"])["mcp"]
    assert servers == {**OWN["mcp"], "wp-cli-testing": {"enabled": False}}


def test_both_kinds_of_opencode_get_the_same_server_beside_the_users_own(tmp_path):
    env = agent_environment({"externalTestingEnabled": True}, tmp_path, INHERITED)
    (entry,) = json.loads(env["OPENCODE_EXTRA_MCP_SERVERS"])
    config = json.loads(env["OPENCODE_CONFIG_CONTENT"])
    assert (entry["name"], entry["disabled"]) == ("wp-cli-testing", False)
    assert config["mcp"]["wp-cli-testing"]["command"] == [entry["command"], *entry["args"]]
    assert (config["model"], config["permission"]["*"]) == ("a/b", "ask")
    assert config["mcp"]["docs"] == OWN["mcp"]["docs"]
    assert (env["TEST_WP_HOST"], env.get("PLUGINCOMPASS_TOKEN")) == ("wp.example", None)


@pytest.mark.parametrize("config", ["{", "3", '{"mcp": 3}'])
def test_a_broken_configuration_is_named(config, tmp_path):
    with pytest.raises(InvalidRequest, match="OPENCODE_CONFIG_CONTENT"):
        agent_environment({}, tmp_path, {"OPENCODE_CONFIG_CONTENT": config})
