"""A board.json as a journal: tick by tick where its signals.jsonl can be replayed, else as it was left."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from swarm_tui.kit import Fact, Line, NodeInfo, Refused, Remark, Seat, Setup, one_line, without_emphasis
from swarm_tui.kit.importing import Source
from swarm_tui.kit.importing import events as ev
from swarm_tui.protocols.board import PROTOCOL, records, report, view
from swarm_tui.protocols.board.saved import read_board, read_moves, replayed, with_moves
from swarm_tui.protocols.board.signals import USER, Board

BOARD, SIGNALS = "board.json", "signals.jsonl"
_NOT_KNOWN = "Its files do not show whether the board converged."


def import_board(source: Source) -> list[ev.Event] | None:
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
    events = _events(task or _task(source, board), board, ticks or (), remarks)
    return [event.model_copy(update={"at": source.modified(name)}) for event in events]


def _task(source: Source, board: Board) -> str:
    """A board.json does not hold its task, but a report beside it may."""
    with suppress(Refused):
        for line in (source.text("report.md") or "").split("\n", 30)[:30]:
            if line.removeprefix("# ").startswith("Board: "):
                return without_emphasis(line.partition(": ")[2])
    first = f", which begins: {one_line(board.signals[0].content, 120)}" if board.signals else ""
    return f"An imported board{first}"


def _events(task: str, board: Board, ticks: Sequence[Board], remarks: list[str]) -> Iterator[ev.Event]:
    named = (*(move.role for move in board.moves), *(signal.created_by for signal in board.signals))
    roles = [role for role in dict.fromkeys(named) if role != USER]
    node = NodeInfo(name="unknown", kind="imported")
    yield ev.RunStarted(
        id="",
        protocol=PROTOCOL.name,
        protocol_version=PROTOCOL.version,
        unit=PROTOCOL.unit,
        options={},
        setup=Setup(question=task, nodes=(node,), lead=node),
    )
    yield from (ev.Seated(seat=Seat(id=role, node=node.name)) for role in roles)
    yield ev.Recorded(key="opening", facts=tuple(Remark(text=text) for text in remarks))
    for before, after in pairwise(ticks):
        yield from _tick(after.tick, records.played(before, after, roles))
    if ticks:
        ending = (
            records.ending(board, False)
            if board.converged
            else f"The board had not converged by tick {board.tick}."
        )
        result = report.result(board, ending)
    else:
        pane = view.pane(board).model_copy(update={"caption": f"As it was saved after tick {board.tick}"})
        items = (item.model_copy(update={"series": ()}) for item in view.items(board))
        told = (
            Line(text=one_line(view.told(move), 300), section=records.section(move.tick))
            for move in board.moves
        )
        yield from _tick(board.tick, [pane, *items, *told, *report.files(board)])
        result = report.result(board, _NOT_KNOWN)
        result = result.model_copy(update={"outcome": result.outcome | {"converged": None}})
    yield ev.Recorded(key="result", facts=(result,))
    yield ev.RunEnded(status="done")


def _tick(tick: int, facts: Sequence[Fact]) -> Iterator[ev.Event]:
    yield ev.Recorded(key=f"t{tick}/done", facts=tuple(facts))
    yield ev.GateReached(name=f"t{tick}", title=f"after tick {tick}", after=tick)
    yield ev.GatePassed(name=f"t{tick}")
