"""`plugincompass mcp`."""


def mcp() -> None:
    """Serve the testing tools to an agent over stdio."""
    from plugincompass.mcp_server.stdio import serve_stdio

    serve_stdio()
