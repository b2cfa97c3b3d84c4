# Settings for this workspace. Each is optional. Servers are in servers/, and secrets in .env.

# The tool that answers a plain {"query": "..."} posted to /mcp.
query: employees/ask
