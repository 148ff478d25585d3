"""The pool as rows of the Frontier pane."""

from collections.abc import Sequence

from swarm_tui.kit import Item, Pane, Tone, literal, paragraphs
from swarm_tui.protocols.brainstorm.acts import EDIT, offered_by
from swarm_tui.protocols.brainstorm.axes import Axis, as_text, roster_line
from swarm_tui.protocols.brainstorm.pool import Candidate, Pool

ROSTER = "axes"
WINS, SACRIFICES = "✓", "✗"
UNCRITICISED = "not yet critiqued"


def pane(axes: Sequence[Axis]) -> Pane:
    return Pane(
        name="frontier",
        holds=f"candidates ({WINS} wins, {SACRIFICES} sacrifices)" if axes else "candidates",
        caption=roster_line(axes) if axes else "The axes show here as soon as they are cast.",
        columns=tuple(axis.id for axis in axes),
        main=True,
        grid=bool(axes),
    )


def roster(axes: Sequence[Axis], source: str = "") -> Item:
    """It stands in the pane for as long as it can be edited."""
    described = (
        f"- **{literal(each.quality)}**, {literal(each.persona)}. {literal(each.background)}" for each in axes
    )
    return Item(
        pane="frontier",
        id=ROSTER,
        text="Yours to edit until round 1 begins",
        detail="\n".join(described),
        acts=(EDIT,),
        source=source or as_text(axes),
    )


def items(pool: Pool) -> list[Item]:
    gone = [*reversed(pool.having("pruned")), *pool.having("dropped")]
    live = [*(pool[id] for id in pool.frontier), *pool.having("proposed")]
    # Rank 0, between the two, is where candidates arrive.
    ranked = (*enumerate(live, -len(live)), *enumerate(gone, 1))
    return [_item(pool, each, rank) for rank, each in ranked]


def trade_off(pool: Pool, candidate: Candidate) -> str:
    if not (candidate.wins or candidate.sacrifices):
        return "The synthesizer has not weighed it."
    wins, sacrifices = (
        ", ".join(literal(axis.quality) for axis in pool.axes if axis.id in ids) or "nothing"
        for ids in (candidate.wins, candidate.sacrifices)
    )
    return f"Wins: {wins}. Sacrifices: {sacrifices}."


def critiques(candidate: Candidate, indent: str = "") -> str:
    return "\n".join(
        f"{indent}- From {literal(each.by)}, in round {each.round}: {literal(each.weakness)}"
        for each in candidate.critiques
    )


def _item(pool: Pool, candidate: Candidate, rank: int) -> Item:
    state, tone = _mark(pool, candidate)
    return Item(
        pane="frontier",
        id=candidate.id,
        text=candidate.text,
        state=state,
        tone=tone,
        rank=rank,
        tags=candidate.wins or tuple(each for each in candidate.axes if each not in candidate.sacrifices),
        parents=candidate.parents,
        numbers={"critiques": len(candidate.critiques)} if candidate.critiques else {},
        cells=dict.fromkeys(candidate.wins, WINS) | dict.fromkeys(candidate.sacrifices, SACRIFICES),
        detail=_detail(pool, candidate),
        acts=offered_by(candidate),
    )


def _mark(pool: Pool, candidate: Candidate) -> tuple[str, Tone]:
    if candidate.standing in ("pruned", "dropped"):
        return candidate.standing, "faded"
    if candidate.pinned:
        return "pinned", "warning"
    if candidate.parents:
        return "hybrid" if candidate.critiques else "hybrid, no critique", "accent"
    if candidate.by_user:
        return "yours", "accent"
    return ("new", "accent") if candidate.born == pool.round else ("", "plain")


def _detail(pool: Pool, candidate: Candidate) -> str:
    source = "you" if candidate.by_user else "the synthesizer" if candidate.parents else "the personas"
    pick = pool.pick if pool.pick and pool.pick.id == candidate.id else None
    parents = (f"- **{literal(pool[id].text)}** ({id}) {literal(pool[id].why)}" for id in candidate.parents)
    return paragraphs(
        literal(candidate.why),
        f"From {source}, in round {candidate.born}.",
        "**A strong attractor:** every persona came up with it." if candidate in pool.attractors else "",
        f"**The synthesizer's pick.** {literal(pick.why)}" if pick else "",
        "### Parents\n\n" + "\n".join(parents) if candidate.parents else "",
        f"### Why it was pruned\n\n{literal(candidate.why_pruned)}" if candidate.standing == "pruned" else "",
        f"### Critiques\n\n{critiques(candidate) or 'Nobody has criticised it.'}",
    )
