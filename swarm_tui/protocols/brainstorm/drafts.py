"""What to show of a reply while it streams. Any part of it may still be missing."""

from collections.abc import Sequence
from typing import Any

from swarm_tui.kit import Draft, Item, literal, objects_at, paragraphs, text_at
from swarm_tui.protocols.brainstorm.axes import axis_id
from swarm_tui.protocols.brainstorm.pool import Pool
from swarm_tui.protocols.brainstorm.rounds import MOST_PROPOSALS

Json = dict[str, Any]


def cast(data: Json) -> Draft:
    fit = text_at(data, "fit").replace("\\_", " ")
    axes = (
        f"- **{quality}**: "
        + ". ".join(filter(None, (text_at(axis, "persona"), text_at(axis, "background"))))
        for axis in objects_at(data, "axes")
        if (quality := text_at(axis, "quality"))
    )
    return Draft(paragraphs(fit and f"**A question of {fit}.** {text_at(data, 'why')}", "\n".join(axes)))


def turn(axis: str, data: Json) -> Draft:
    given = value if isinstance(value := data.get("propose"), list) else [value]
    objects: list[Json] = [each if isinstance(each, dict) else {"text": each} for each in given]
    proposals = [each for each in objects if isinstance(each.get("text"), str) and each["text"].strip()]
    proposals = proposals[:MOST_PROPOSALS]
    lines = (f"- **{text_at(each, 'text')}** {text_at(each, 'why')}".rstrip() for each in proposals)
    critique = data.get("critique")
    attack = (
        text_at(critique, "target")
        and f"*Against {text_at(critique, 'target')}:* {text_at(critique, 'weakness')}"
    )
    return Draft(paragraphs("\n".join(lines), attack), arriving(axis, [each["text"] for each in proposals]))


def panel(data: Json) -> Draft:
    voices = [(axis_id(str(each.get("axis", ""))), each) for each in objects_at(data, "turns")]
    turns = [(axis, turn(axis, each)) for axis, each in voices if axis]
    text = paragraphs(*(paragraphs(f"### {literal(axis)}", draft.text) for axis, draft in turns))
    return Draft(text, tuple(item for _, draft in turns for item in draft.items))


def criticism(data: Json) -> Draft:
    lines = (
        f"- *{text_at(each, 'axis')} against {text_at(each, 'target')}:* {text_at(each, 'weakness')}"
        for each in objects_at(data, "critiques")
    )
    return Draft("\n".join(lines))


def synthesis(pool: Pool, data: Json) -> Draft:
    hybrids = [each for each in objects_at(data, "hybrids") if text_at(each, "text")]
    known = {each.id: literal(each.text) for each in pool.candidates}
    known |= {text_at(each, "id").lower(): text_at(each, "text") for each in hybrids}

    def named(id: str) -> str:
        return f"«{known[id.lower()]}»" if id.lower() in known else "…"

    def trade(entry: Json) -> str:
        sides = ((key, ", ".join(_texts(entry, key))) for key in ("wins", "sacrifices"))
        return "".join(f" · {key} {literal(axes)}" for key, axes in sides if axes)

    pick = data.get("pick")
    sections = {
        "Pruned": [
            f"{named(text_at(each, 'id'))} {text_at(each, 'reason')}" for each in objects_at(data, "prune")
        ],
        "The same": [
            f"{named(text_at(each, 'id'))} is {named(text_at(each, 'of'))}"
            for each in objects_at(data, "duplicates")
        ],
        "Hybrids": [
            f"«{text_at(each, 'text')}» ← {' × '.join(map(named, _texts(each, 'parents')))} "
            + text_at(each, "why")
            for each in hybrids
        ],
        "Frontier": [named(text_at(each, "id")) + trade(each) for each in objects_at(data, "frontier")],
        "Pick": [f"{named(text_at(pick, 'id'))} {text_at(pick, 'why')}"] if pick else [],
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


def _texts(data: Json, key: str) -> list[str]:
    values = value if isinstance(value := data.get(key), list) else [value]
    return [each for each in values if isinstance(each, str) and each.strip()]
