"""A board.json as a journal: tick by tick where its signals.jsonl can be replayed, else as it was left."""

from contextlib import suppress
from itertools import pairwise

from swarm_tui.kit import Line, Refused, Remark, Result, Seat, one_line
from swarm_tui.kit.importing import ImportedRun, Source, events
from swarm_tui.kit.markdown import without_emphasis
from swarm_tui.protocols.board import PROTOCOL, report, view
from swarm_tui.protocols.board.saved import read_board, read_moves, replayed, with_moves
from swarm_tui.protocols.board.signals import USER, Board

BOARD, SIGNALS = "board.json", "signals.jsonl"
_NOT_KNOWN = "Its files do not show whether the board converged."


def import_board(source: Source) -> list[events.Event] | None:
    name = BOARD if source.named in (None, SIGNALS) else source.named
    if not name or not name.lower().endswith(".json") or name not in source.names() or name == "state.json":
        return None
    given = source.json(name)
    if name != BOARD and not (isinstance(given, dict) and "signals" in given):
        return None
    saved, task = read_board(given)
    moves, unread = read_moves(source.text(SIGNALS) or "")
    ticks = replayed(saved, moves)
    remarks = ["Its files hold no prompts, replies, times or costs."]
    if unread:
        remarks.append(f"Lines of {SIGNALS} that are no action, and were left out: {unread}.")
    if moves and not ticks:
        remarks.append(
            f"The actions in {SIGNALS} do not lead to this board, so only its last state is shown."
        )
    board = ticks[-1] if ticks else with_moves(saved, moves)
    run = ImportedRun(PROTOCOL, task or _task(source, board), ["unknown"], "unknown", {})
    named = (*(move.role for move in board.moves), *(signal.created_by for signal in board.signals))
    run.seat(*(Seat(id=role, node="unknown") for role in dict.fromkeys(named) if role != USER))
    run.record("opening", *(Remark(text=text) for text in remarks))
    run.record("result", _tick_by_tick(run, ticks) if ticks else _as_it_was_left(run, board))
    return run.end(source.modified(name))


def _task(source: Source, board: Board) -> str:
    """A board.json does not hold its task, but a report beside it may."""
    with suppress(Refused):
        for line in (source.text("report.md") or "").split("\n", 30)[:30]:
            if line.removeprefix("# ").startswith("Board: "):
                return without_emphasis(line.partition(": ")[2])
    first = f", which begins: {one_line(board.signals[0].content, 120)}" if board.signals else ""
    return f"An imported board{first}"


def _tick_by_tick(run: ImportedRun, ticks: list[Board]) -> Result:
    for before, after in pairwise(ticks):
        run.end_round(f"t{after.tick}", after.tick, *view.draw(after), *view.log(before, after))
    board = ticks[-1]
    unsettled = f"The board had not converged by tick {board.tick}."
    return report.result(board, report.ending(board, wrapped_up=False) if board.converged else unsettled)


def _as_it_was_left(run: ImportedRun, board: Board) -> Result:
    pane = view.pane(f"As it was saved after tick {board.tick}")
    items = (item.model_copy(update={"series": ()}) for item in view.items(board))
    lines = (Line(text=one_line(move.told, 300), section=(f"Tick {move.tick}",)) for move in board.moves)
    run.end_round(f"t{board.tick}", board.tick, pane, *items, *lines, *report.files(board))
    result = report.result(board, _NOT_KNOWN)
    return result.model_copy(update={"outcome": result.outcome | {"converged": None}})
