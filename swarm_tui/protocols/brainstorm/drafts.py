"""What to show of a reply while it streams. Any part of it may still be missing."""

from collections.abc import Sequence
from typing import Any

from swarm_tui.domain.facts import Item
from swarm_tui.domain.forms import Draft
from swarm_tui.domain.prompt import paragraphs
from swarm_tui.protocols.brainstorm.axes import axis_id
from swarm_tui.protocols.brainstorm.pool import Pool
from swarm_tui.protocols.brainstorm.rounds import MOST_PROPOSALS
from swarm_tui.text.markdown import literal

Json = dict[str, Any]


def cast(data: Json) -> Draft:
    fit = _said(data, "fit").replace("\\_", " ")
    axes = (
        f"- **{quality}**: " + ". ".join(filter(None, (_said(axis, "persona"), _said(axis, "background"))))
        for axis in _objects(data, "axes")
        if (quality := _said(axis, "quality"))
    )
    return Draft(paragraphs(fit and f"**A question of {fit}.** {_said(data, 'why')}", "\n".join(axes)))


def turn(axis: str, data: Json) -> Draft:
    texts = _texts(data, "propose")[:MOST_PROPOSALS]
    critique = data.get("critique")
    attack = (
        _said(critique, "target") and f"*Against {_said(critique, 'target')}:* {_said(critique, 'weakness')}"
    )
    return Draft(paragraphs("\n".join(f"- {literal(each)}" for each in texts), attack), arriving(axis, texts))


def panel(data: Json) -> Draft:
    voices = [(axis_id(str(each.get("axis", ""))), each) for each in _objects(data, "turns")]
    turns = [(axis, turn(axis, each)) for axis, each in voices if axis]
    text = paragraphs(*(paragraphs(f"### {literal(axis)}", draft.text) for axis, draft in turns))
    return Draft(text, tuple(item for _, draft in turns for item in draft.items))


def synthesis(pool: Pool, data: Json) -> Draft:
    hybrids = [each for each in _objects(data, "hybrids") if _said(each, "text")]
    known = {each.id: literal(each.text) for each in pool.candidates}
    known |= {_said(each, "id").lower(): _said(each, "text") for each in hybrids}

    def named(id: str) -> str:
        return f"«{known[id.lower()]}»" if id.lower() in known else "…"

    def trade(entry: Json) -> str:
        sides = ((key, ", ".join(_texts(entry, key))) for key in ("wins", "sacrifices"))
        return "".join(f" · {key} {literal(axes)}" for key, axes in sides if axes)

    pick = data.get("pick")
    sections = {
        "Pruned": [f"{named(_said(each, 'id'))} {_said(each, 'reason')}" for each in _objects(data, "prune")],
        "The same": [
            f"{named(_said(each, 'id'))} is {named(_said(each, 'of'))}"
            for each in _objects(data, "duplicates")
        ],
        "Hybrids": [
            f"«{_said(each, 'text')}» ← {' × '.join(map(named, _texts(each, 'parents')))}" for each in hybrids
        ],
        "Frontier": [named(_said(each, "id")) + trade(each) for each in _objects(data, "frontier")],
        "Pick": [f"{named(_said(pick, 'id'))} {_said(pick, 'why')}"] if pick else [],
    }
    written = (
        f"### {name}\n\n" + "\n".join(f"- {line}" for line in lines)
        for name, lines in sections.items()
        if lines
    )
    rows = (
        Item(pane="frontier", id=f"arriving/hybrid/{number}", label="×", text=each["text"], tone="accent")
        for number, each in enumerate(hybrids)
    )
    return Draft(paragraphs(*written), tuple(rows))


def arriving(axis: str, texts: Sequence[str]) -> tuple[Item, ...]:
    """Candidates get their numbers only when every persona has spoken."""
    return tuple(
        Item(
            pane="frontier",
            id=id,
            label="+",
            text=text,
            state="arriving",
            tone="accent",
            tags=(axis,),
        )
        for id, text in zip(arriving_ids(axis), texts, strict=False)
    )


def arriving_ids(axis: str) -> list[str]:
    return [f"arriving/{axis}/{number}" for number in range(MOST_PROPOSALS)]


def _said(data: object, key: str) -> str:
    value = data.get(key) if isinstance(data, dict) else None
    return literal(value) if isinstance(value, str) else ""


def _texts(data: Json, key: str) -> list[str]:
    values = value if isinstance(value := data.get(key), list) else [value]
    return [each for each in values if isinstance(each, str) and each.strip()]


def _objects(data: Json, key: str) -> list[Json]:
    values = value if isinstance(value := data.get(key), list) else []
    return [each for each in values if isinstance(each, dict) and each]
