"""`swarm-tui mcp`. The MCP SDK is slow to import, so it is loaded only when the server starts."""

import asyncio
from typing import TYPE_CHECKING

import click

from swarm_tui.cli.crash import remember_run, report_crash

if TYPE_CHECKING:
    from swarm_tui.engine.session import Session


@click.command(
    "mcp",
    short_help="Let a coding agent start and read runs, as an MCP server.",
    help="Serve the Model Context Protocol on standard input and output, so that a coding agent can start, "
    "steer and read runs. It seats only configured nodes, under the budget of [mcp] in the config.",
)
def command() -> int:
    from swarm_tui.mcp.server import serve  # loads the MCP SDK

    return asyncio.run(serve(_report_bug))


def _report_bug(error: Exception, session: "Session | None") -> None:
    if session:
        remember_run(session.state.start.id, session.secrets)
    report_crash(error)
