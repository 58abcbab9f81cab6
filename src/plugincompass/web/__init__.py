"""`plugincompass serve`: the Builder, the operator's pages, the API and MCP over HTTP."""
