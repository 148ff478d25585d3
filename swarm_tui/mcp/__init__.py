"""The server through which a coding agent convenes a panel. Only `server` imports the SDK."""
