"""What a board shows and saves as it goes."""

from collections.abc import Iterable, Sequence

from swarm_tui.kit import Fact, Line, Remark, Removed, Tone, one_line
from swarm_tui.protocols.board import report, view
from swarm_tui.protocols.board.drafts import arriving_id
from swarm_tui.protocols.board.signals import USER, Board, Move

_TONES: dict[str, Tone] = {
    "create": "accent",
    "reinforce": "good",
    "object": "warning",
    "noop": "faded",
    "invalid": "bad",
    "failed": "bad",
}


def section(tick: int) -> tuple[str, ...]:
    return (f"Tick {tick}",)


def standing(board: Board) -> list[Fact]:
    so_far = report.result(board, f"The run has not ended. This is the board after tick {board.tick}.")
    return [view.pane(board), *view.items(board), *report.files(board), so_far]


def played(before: Board, board: Board, roles: Sequence[str]) -> list[Fact]:
    moves = board.moves[len(before.moves) :]
    return [
        Removed(pane="board", ids=tuple(map(arriving_id, roles))),
        *standing(board),
        *(_line(move) for move in moves if not move.error),
        *_invalid_actions(moves),
        Line(text=view.convergence(board), section=section(board.tick)),
    ]


def ending(board: Board, wrapped_up: bool) -> str:
    if board.converged:
        return f"The board converged: ticks {board.tick - 1} and {board.tick} were both quiet."
    cause = "the user wrapped up after" if wrapped_up else "the run reached its limit at"
    why = f" In that tick {board.stirred[-1]}." if board.stirred[-1] else ""
    return f"The board did not converge: {cause} tick {board.tick}.{why}"


def _line(move: Move) -> Line:
    words = view.told(move.model_copy(update={"rationale": move.content}) if move.content else move)
    seated = move.role != USER
    return Line(
        text=one_line(words, 300),
        tone=_TONES.get(move.action, "plain"),
        section=section(move.tick),
        seat=move.role if seated else None,
        step=f"t{move.tick}/{move.role}" if seated else None,
    )


def _invalid_actions(moves: Iterable[Move]) -> list[Remark]:
    return [
        Remark(text=f"In tick {move.tick}, {view.told(move)}") for move in moves if move.action == "invalid"
    ]
