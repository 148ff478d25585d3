"""The user as one more role."""

from collections.abc import Iterable

from swarm_tui.kit import Act, ActKind
from swarm_tui.protocols.board.replies import Action, action_problem
from swarm_tui.protocols.board.signals import KINDS, USER, Board, Move

ACT_KINDS = (
    ActKind(
        kind="create",
        label="Create",
        help="Post a signal of your own",
        key="c",
        pane="board",
        targets=0,
        text="required",
        asks="What should be on the board?",
        choices=KINDS,
        flag="--create",
    ),
    *(
        ActKind(
            kind=kind,
            label=kind.capitalize(),
            help=help,
            key=key,
            pane="board",
            targets=targets,
            text="optional",
            asks="Why?",
            flag=f"--{kind}" if targets == 1 else None,
        )
        for kind, key, targets, help in (
            ("reinforce", "r", 1, "Back a signal: support +0.20"),
            ("object", "o", 1, "Oppose a signal: objection +0.15"),
            ("merge", "m", 2, "Merge two signals that say the same; the stronger survives"),
            ("resolve", "x", 1, "Close a signal as settled"),
        )
    ),
)


def user_moves(acts: Iterable[Act], snapshot: Board) -> list[Move]:
    kinds = {act_kind.kind for act_kind in ACT_KINDS}
    return [_move(act, snapshot) for act in acts if act.kind in kinds]


def _move(act: Act, snapshot: Board) -> Move:
    """A target that was open when the act was given may have been closed by the tick then under way."""
    action = Action.model_validate(
        {
            "action": "merge_duplicate" if act.kind == "merge" else act.kind,
            "kind": act.choice,
            "content": act.text,
            **dict(zip(("target_id", "duplicate_id"), act.targets, strict=False)),
        }
    )
    move = action.by(USER, snapshot.tick + 1)
    problem = action_problem(action, snapshot)
    return move.model_copy(update={"action": "invalid", "error": problem}) if problem else move
