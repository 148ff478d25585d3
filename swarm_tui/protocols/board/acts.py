"""The user as one more role."""

from collections.abc import Iterable
from typing import Any

from swarm_tui.kit import Act, ActKind
from swarm_tui.protocols.board.replies import Action, action_problem
from swarm_tui.protocols.board.signals import KINDS, USER, Board, Move


def _kind(kind: str, key: str, help: str, **more: Any) -> ActKind:
    usual = {"text": "optional", "asks": "Why?", "flag": f"--{kind}"}
    return ActKind(kind=kind, label=kind.capitalize(), key=key, help=help, pane="board", **(usual | more))


_ASKS = "What should be on the board?"
ACT_KINDS = (
    _kind("create", "c", "Post a signal of your own", targets=0, text="required", asks=_ASKS, choices=KINDS),
    _kind("reinforce", "r", "Back a signal: support +0.20"),
    _kind("object", "o", "Oppose a signal: objection +0.15"),
    _kind("merge", "m", "Merge two signals that say the same; the stronger survives", targets=2, flag=None),
    _kind("resolve", "x", "Close a signal as settled"),
)


def user_moves(acts: Iterable[Act], snapshot: Board) -> list[Move]:
    kinds = {act_kind.kind for act_kind in ACT_KINDS}
    return [_move(act, snapshot) for act in acts if act.kind in kinds]


def _move(act: Act, snapshot: Board) -> Move:
    """A target that was open when the act was given may have been closed by the tick then under way."""
    verb = "merge_duplicate" if act.kind == "merge" else act.kind
    targets = dict(zip(("target_id", "duplicate_id"), act.targets, strict=False))
    action = Action.model_validate({"action": verb, "kind": act.choice, "content": act.text, **targets})
    move = action.by(USER, snapshot.tick + 1)
    problem = action_problem(action, snapshot)
    return move.model_copy(update={"action": "invalid", "error": problem}) if problem else move
