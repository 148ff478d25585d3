"""A debate's report and outcome. The moderator writes five sections, and code all the rest."""

from pydantic import JsonValue

from swarm_tui.kit import (
    Position,
    Remark,
    Result,
    Seat,
    Sections,
    answers,
    closed,
    literal,
    opening_words,
    paragraphs,
    table,
)
from swarm_tui.protocols.debate.panel import Debate, Turn
from swarm_tui.protocols.debate.prompts import ADVICE, AGREEMENT, DISAGREEMENT, NEXT_STEPS, shared

MISSING = "*Missing: the moderator wrote nothing under this heading, even when asked again.*"
ALONE = "None can be claimed: only one advisor answered in the last round."


def final_result(talk: Debate, sections: Sections, short_answer: str | None) -> Result:
    bodies = {name: talk.panel.with_names(body) or MISSING for name, body in sections.bodies.items()}
    remarks = []
    if sum(bool(turn.text) for turn in talk.turns_in(talk.held[-1])) == 1:
        bodies[AGREEMENT] = ALONE
        remarks.append(Remark(text="Only one advisor answered in the last round.", reduces_confidence=True))
    if sections.missing:
        remarks.append(Remark(text=f"Missing from the synthesis: {', '.join(sections.missing)}."))
    talk.run.record("synthesis/remarks", *remarks)

    # What stands before the first heading is mostly a title or a greeting, but it may be all there is.
    unsorted = closed(talk.panel.with_names(sections.preamble)) if sections.missing else ""
    so_far = result_so_far(talk)
    parts = {
        "outcome": so_far.outcome | ({"answer": short_answer} if talk.options.short_answer else {}),
        "headline": opening_words(bodies[ADVICE]),
        "advice": bodies[ADVICE],
        "dissent": bodies[DISAGREEMENT],
        "consequences": bodies[NEXT_STEPS],
        "report": paragraphs(
            unsorted, *(f"## {name}\n\n{body}" for name, body in bodies.items()), _positions(talk)
        ),
        "file": "synthesis.md",
        "brief": shared(talk),
        "answer": paragraphs(
            *(f"## {name}\n\n{sections.bodies[name] or MISSING}" for name in (ADVICE, NEXT_STEPS))
        ),
    }
    return so_far.model_copy(update=parts)


def result_so_far(talk: Debate) -> Result:
    turns = [turn for seat in talk.panel.seats for turn in talk.turns_of(seat)]
    blind = (turn.position for turn in turns if turn.round == 1 and turn.position)
    return Result(
        outcome={"advisors": [_advisor(talk, seat) for seat in talk.panel.seats]},
        headline="There is no synthesis yet.",
        report=_positions(talk) if talk.held else "",
        options=talk.options.options or tuple(dict.fromkeys(blind)),
        positions=tuple(Position(seat=turn.seat.id, round=turn.round, text=turn.position) for turn in turns),
        final_steps=tuple(turn.reply.step for turn in turns),
    )


def _advisor(talk: Debate, seat: Seat) -> JsonValue:
    (node, family), turns = _last_heard(talk, seat), talk.turns_of(seat)
    return {
        "seat": seat.id,
        "node": node,
        "family": family,
        "role": talk.role_of(seat),
        "positions": [turn.position for turn in turns],
        "scores": [turn.score for turn in turns],
    }


def _last_heard(talk: Debate, seat: Seat) -> tuple[str, str]:
    """The node and family behind a seat's latest answer, which a swap may have changed."""
    heard = [(each.node, each.family) for each in answers(turn.reply for turn in talk.turns_of(seat))]
    seated = next(node for node in talk.run.setup.nodes if node.name == seat.node)
    return heard[-1] if heard else (seated.name, seated.family)


def _positions(talk: Debate) -> str:
    blocks, scores = [], []
    for seat in talk.panel.seats:
        (node, family), turns = _last_heard(talk, seat), talk.turns_of(seat)
        lines = "\n".join(f"- Round {turn.round}: {_position(talk, turn)}" for turn in turns)
        where = literal(family if seat.id == node else f"{node}, {family}")
        blocks.append(f"**{seat.id}**, {seat.title} ({where})\n\n{lines}")
        scores.append([seat.id, *("–" if turn.score is None else str(turn.score) for turn in turns)])
    about = "A check of each answer's form, from 0 to 100. It never weighs an opinion."
    header = ["Seat", *(round.title for round in talk.held)]
    return paragraphs("## Positions", *blocks, "## Form Scores", about, table(header, scores))


def _position(talk: Debate, turn: Turn) -> str:
    if not turn.text:
        return "*no answer*"
    return literal(talk.panel.with_names(turn.position)) if turn.position else "*no position stated*"
