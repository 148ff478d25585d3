"""Roles coordinate through signals on a shared board, and code computes every number."""

from swarm_tui.kit import Protocol
from swarm_tui.protocols.board.acts import ACT_KINDS
from swarm_tui.protocols.board.flow import count_calls, run_board
from swarm_tui.protocols.board.items import preflight
from swarm_tui.protocols.board.options import BoardOptions
from swarm_tui.protocols.board.supervisor import SUPERVISOR

PROTOCOL = Protocol(
    name="board",
    version=1,
    summary="Roles post, back and oppose signals on a shared board until it settles.",
    options=BoardOptions,
    flow=run_board,
    calls=count_calls,
    subject="task",
    example='"Plan our move to Postgres"',
    unit="tick",
    preflight=preflight,
    act_kinds=ACT_KINDS,
    alternative=SUPERVISOR,
)
