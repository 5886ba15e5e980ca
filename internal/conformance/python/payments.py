"""The MCP server that signoff stands in front of. It writes each charge to the file that it is given."""

import sys

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("payments", instructions="Amounts are in cents.", log_level="ERROR")


@server.tool(annotations=ToolAnnotations(destructive_hint=False))
def stripe_charge(cents: int) -> int:
    """Charges the card on file."""
    with open(sys.argv[1], "a") as charges:
        print(cents, file=charges)
    return cents


@server.tool()
def add(a: int, b: int) -> int:
    return a + b


@server.resource("prices://lamp")
def lamp() -> str:
    return "4200"


server.run()
