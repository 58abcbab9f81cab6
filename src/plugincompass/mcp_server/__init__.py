"""The MCP server: the same runs, as tools for an agent."""

SERVER_NAME = "wp-cli-testing"
