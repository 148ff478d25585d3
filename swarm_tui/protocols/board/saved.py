"""Reading board.json and signals.jsonl, whoever wrote them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from swarm_tui.kit import AnyCase, Refused
from swarm_tui.kit.importing import explain, plain
from swarm_tui.protocols.board.options import Scoring
from swarm_tui.protocols.board.scoring import amend_tick, play_tick
from swarm_tui.protocols.board.signals import USER, Board, Kind, Move, Signal, Status

_MOST_TICKS = 1000


class _Lenient(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None}


class SavedSignal(_Lenient):
    id: str
    content: str
    kind: Annotated[Kind, AnyCase] = "idea"
    status: Annotated[Status, AnyCase] = "open"
    support: float = Field(default=0, ge=0, le=_MOST_TICKS)
    objection: float = Field(default=0, ge=0, le=_MOST_TICKS)
    strength: float | None = Field(default=None, ge=0, le=1)
    created_by: str = "unknown"
    last_touched_tick: int | None = Field(default=None, ge=0, le=_MOST_TICKS)
    links: tuple[str, ...] = ()


class SavedBoard(_Lenient):
    tick: int = Field(default=0, ge=0, le=_MOST_TICKS)
    signals: list[SavedSignal]
    task: str | None = None


def read_board(given: Any) -> tuple[Board, str | None]:
    """The board with its numbers as they were saved, and its task if the file names one."""
    try:
        saved = SavedBoard.model_validate(given)
    except ValidationError as error:
        raise Refused(f"It is no board that can be read: {explain(error)}; mend that.") from None
    if len({signal.id for signal in saved.signals}) < len(saved.signals):
        raise Refused("Two of its signals have the same id; give each its own.")
    tick = max([saved.tick, *(signal.last_touched_tick or 0 for signal in saved.signals)])
    return Board(tuple(_signal(signal, tick) for signal in saved.signals), tick=tick), saved.task


def read_moves(text: str) -> tuple[list[Move], int]:
    """Also returns how many lines were no action."""
    lines, moves = [line for line in text.split("\n") if line.strip()], []
    for line in lines:
        with suppress(ValueError, AttributeError, RecursionError):
            given = {key: value for key, value in json.loads(line).items() if value is not None}
            given |= {key: plain(value) for key, value in given.items() if isinstance(value, str)}
            given["role"] = given.get("role") or given.get("agent") or given.get("created_by")
            given |= {key: str(given[key]).strip().lower() for key in ("action", "kind") if key in given}
            if (move := Move.model_validate(given)).action in ("invalid", "failed"):
                move = move.model_copy(update={"error": move.error or "the cause was not saved"})
            moves.append(move)
    return moves, len(lines) - len(moves)


def replayed(saved: Board, moves: Sequence[Move]) -> list[Board] | None:
    """The board at the start and after each tick, if these moves lead to just the board that was saved."""
    roster = list(dict.fromkeys(move.role for move in moves))
    by_tick: dict[int, list[Move]] = {}
    for move in moves:
        by_tick.setdefault(move.tick, []).append(move)
    items = saved.signals[: len(saved.signals) - sum(move.action == "create" for move in moves)]
    for scoring in get_args(Scoring):
        boards = [Board.opening_with(item.content for item in items if item.created_by == USER)]
        with suppress(LookupError):
            for tick in range(1, saved.tick + 1):
                played, late = _apart(by_tick.get(tick, []))
                # The order in the file is the order in which they were applied.
                roster = list(dict.fromkeys(move.role for move in played if move.action == "create")) + roster
                board = play_tick(boards[-1], played, roster, scoring)
                boards.append(amend_tick(board, late, roster, scoring) if late else board)
            if moves and _figures(boards[-1]) == _figures(saved):
                return boards
    return None


def with_moves(saved: Board, moves: Sequence[Move]) -> Board:
    """Where they cannot be replayed, the moves still tell who backed and opposed what, and why."""
    ids, told = {signal.id for signal in saved.signals}, []
    by_content = {signal.content: signal.id for signal in saved.signals}
    for move in moves:
        named = {
            "create": (by_content.get(move.content, move.target_id),),
            "merge_duplicate": (move.target_id, move.duplicate_id),
        }.get(move.action, () if move.action == "noop" or move.error else (move.target_id,))
        changed = move.changed if len(move.changed) == len(named) else named
        if ids.issuperset(changed):
            told.append(move.model_copy(update={"changed": changed}))
    board = replace(saved, moves=tuple(told))

    def backers(signal: Signal) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys((*signal.backers, *(move.role for move in board.moves_on(signal, "reinforce"))))
        )

    return replace(board, signals=tuple(replace(signal, backers=backers(signal)) for signal in saved.signals))


def _signal(saved: SavedSignal, tick: int) -> Signal:
    touched = tick if saved.last_touched_tick is None else saved.last_touched_tick
    support, objection = round(saved.support * 100), round(saved.objection * 100)
    signal = Signal(
        saved.id, saved.kind, saved.content, saved.created_by, touched, support, objection, saved.status
    )
    strength = signal.strength_at(tick) if saved.strength is None else round(saved.strength * 100)
    return replace(signal, backers=(saved.created_by,), links=saved.links, strengths=(strength,))


def _apart(moves: list[Move]) -> tuple[list[Move], list[Move]]:
    """The user's acts after the last tick are filed under it, behind all of its own moves."""
    last_own = max((index for index, move in enumerate(moves) if move.role != USER), default=-1)
    return moves[: last_own + 1], moves[last_own + 1 :]


def _figures(board: Board) -> list[tuple[object, ...]]:
    return [
        (
            signal.id,
            signal.kind,
            signal.content,
            signal.status,
            signal.support,
            signal.objection,
            signal.strength,
        )
        for signal in board.signals
    ]
