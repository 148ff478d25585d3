"""What to show of an action before its tick is over."""

from typing import Any

from swarm_tui.kit import Draft, Item, literal, paragraphs
from swarm_tui.protocols.board.signals import Board

_DOING = {
    "create": "Creates",
    "merge_duplicate": "Merges",
    "reinforce": "Reinforces",
    "object": "Objects to",
    "resolve": "Resolves",
    "noop": "Lets the board stand",
}


def action_draft(data: dict[str, Any], snapshot: Board, role: str) -> Draft:
    def said(key: str) -> str:
        return value.strip() if isinstance(value := data.get(key), str) else ""

    verb, reason = said("action").lower(), literal(said("rationale"))
    if verb == "create":
        kind, content = said("kind").lower(), said("content")
        rows = (arriving(role, kind, content),) if content else ()
        return Draft(
            paragraphs(f"**Creates** {literal(kind)}", content and f"> {literal(content)}", reason), rows
        )
    keys = {"noop": (), "merge_duplicate": ("target_id", "duplicate_id")}.get(verb, ("target_id",))
    named = [each for each in snapshot.signals if each.id in [said(key).lower() for key in keys]]
    heading = f"**{_DOING.get(verb, 'Weighs')}** {' and '.join(each.id for each in named)}"
    quotes = (f"> {literal(each.content)}" for each in named)
    return Draft(paragraphs(heading if named or verb in _DOING else "", *quotes, reason))


def arriving(role: str, kind: str, content: str) -> Item:
    """A signal gets its id only when the tick is over."""
    return Item(
        pane="board",
        id=arriving_id(role),
        label=role,
        text=content,
        state="arriving",
        tone="accent",
        tags=(kind,) if kind else (),
        seat=role,
    )


def arriving_id(role: str) -> str:
    return f"arriving/{role}"
