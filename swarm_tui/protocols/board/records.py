"""What a board shows and saves as it goes."""

from collections.abc import Iterable, Sequence

from swarm_tui.domain.facts import Fact, Line, Remark, Removed, Stage, Tone
from swarm_tui.domain.steering import MORE
from swarm_tui.protocols.board import report, view
from swarm_tui.protocols.board.brief import MOST_TICKS
from swarm_tui.protocols.board.drafts import arriving_id
from swarm_tui.protocols.board.signals import USER, Board, Move
from swarm_tui.text.plain import one_line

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


def standing(task: str, board: Board) -> list[Fact]:
    so_far = report.result(task, board, f"The run has not ended. This is the board after tick {board.tick}.")
    return [view.pane(board), *view.items(board), *report.files(board), so_far]


def tick_stage(tick: int, planned: int) -> Stage:
    return Stage(
        title=f"Tick {tick} of {planned}",
        then=f"tick {tick + 1}, unless it converges" if tick < planned else "report",
        refuses={MORE: f"A board has at most {MOST_TICKS} ticks."} if planned >= MOST_TICKS else {},
    )


def played(task: str, before: Board, board: Board, roles: Sequence[str]) -> list[Fact]:
    moves = board.moves[len(before.moves) :]
    return [
        Removed(pane="board", ids=tuple(map(arriving_id, roles))),
        *standing(task, board),
        *(_line(move) for move in moves if not move.error),
        *_lapses(moves),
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


def _lapses(moves: Iterable[Move]) -> list[Remark]:
    return [Remark(text=f"In tick {move.tick}, {view.told(move)}") for move in moves if move.error]
