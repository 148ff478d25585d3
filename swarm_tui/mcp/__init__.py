"""The MCP server, which lets a coding agent start and read runs. Only `server` imports the SDK."""
