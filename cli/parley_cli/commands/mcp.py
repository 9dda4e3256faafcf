"""`parley mcp`."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Annotated, Any

import typer

from parley_arena.entrants.tool_agent import ToolAgent
from parley_cli.commands.bot import served_rulebook
from parley_cli.entrant import TokenOption
from parley_cli.options import ServerOption
from parley_protocol import IllegalMove
from parley_protocol.errors import Refusal, require_extra
from parley_sdk.address import DEFAULT_SERVER

_INSTRUCTIONS = (
    "Play negotiation games on a Parley server. Call join or practice once. Then call next_turn and move "
    "in turn, until next_turn says that it is over."
)

Tool = Callable[..., Awaitable[str]]


def mcp(
    server: ServerOption = DEFAULT_SERVER,
    name: Annotated[str, typer.Option(help="The name to play under.")] = "agent",
    token: TokenOption = None,
) -> None:
    """Seat an MCP client in a tournament or a practice. It speaks MCP on standard input and output."""
    require_extra("mcp", "mcp")
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError

    def config_of(tournament: str | None, practice: str | None) -> Any:
        rulebook = served_rulebook(server, tournament, practice)
        return rulebook and rulebook.config

    def with_reasons(tool: Tool) -> Tool:
        """The model is shown the text of a `ToolError`, and of no other."""

        @wraps(tool)
        async def call(**arguments: Any) -> str:
            try:
                return await tool(**arguments)
            except Refusal as refusal:
                raise ToolError(refusal.message) from None
            except IllegalMove as problem:
                raise ToolError(f"illegal move: {problem}. Call move again") from None

        return call

    agent = ToolAgent(server, name, token, config_of)
    tools = MCPServer("parley", instructions=_INSTRUCTIONS, log_level="WARNING")
    for tool in (agent.join, agent.practice, agent.next_turn, agent.move):
        tools.add_tool(with_reasons(tool), structured_output=False)
    tools.run()
