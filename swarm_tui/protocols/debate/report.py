"""A debate's report and outcome. The moderator writes five sections, and code all the rest."""

from pydantic import JsonValue

from swarm_tui.domain.facts import Remark, Result
from swarm_tui.domain.prompt import paragraphs
from swarm_tui.domain.run import answers
from swarm_tui.protocols.debate.panel import Advisor, Debate, Turn
from swarm_tui.protocols.debate.prompts import SECTIONS
from swarm_tui.text.markdown import Sections, closed, literal, table
from swarm_tui.text.plain import one_line

MISSING = "*Missing: the moderator wrote nothing under this heading, even when asked again.*"
ALONE = "None can be claimed: only one advisor answered in the last round."


def final_result(talk: Debate, sections: Sections) -> Result:
    bodies = {name: talk.with_names(body) or MISSING for name, body in sections.bodies.items()}
    remarks = []
    if len(talk.rounds[-1].answered) == 1:
        bodies["Areas of Agreement"] = ALONE
        remarks.append(Remark(text="Only one advisor answered in the last round.", reduces_confidence=True))
    if sections.missing:
        remarks.append(Remark(text=f"Missing from the synthesis: {', '.join(sections.missing)}."))
    talk.run.record("synthesis/remarks", *remarks)
    # What stands before the first heading is mostly a title or a greeting, but it may be all there is.
    unsorted = closed(talk.with_names(sections.preamble)) if sections.missing else ""
    written = (f"## {name}\n\n{body}" for name, body in bodies.items())
    report = paragraphs(title(talk), unsorted, *written, _positions(talk))
    answer = paragraphs(*(f"## {name}\n\n{sections.bodies[name] or MISSING}" for name in SECTIONS[-2:]))
    return Result(outcome=outcome(talk), report=report, file="synthesis.md", answer=answer)


def unfinished_report(talk: Debate) -> str:
    return paragraphs(title(talk), "There is no synthesis yet.", _positions(talk) if talk.rounds else "")


def title(talk: Debate) -> str:
    return f"# Debate: {one_line(talk.run.setup.question, 200)}"


def outcome(talk: Debate) -> dict[str, JsonValue]:
    advisors: list[JsonValue] = []
    for advisor in talk.advisors:
        node, family = _last_heard(talk, advisor)
        turns = talk.turns_of(advisor)
        advisors.append(
            {
                "seat": advisor.seat.id,
                "node": node,
                "family": family,
                "role": advisor.role,
                "positions": [turn.position for turn in turns],
                "scores": [turn.score for turn in turns],
            }
        )
    return {"advisors": advisors}


def _last_heard(talk: Debate, advisor: Advisor) -> tuple[str, str]:
    """The node and family behind a seat's latest answer, which a swap may have changed."""
    heard = [(each.node, each.family) for each in answers(turn.reply for turn in talk.turns_of(advisor))]
    return heard[-1] if heard else (advisor.seat.node, advisor.family)


def _positions(talk: Debate) -> str:
    blocks = []
    for advisor in talk.advisors:
        node, family = _last_heard(talk, advisor)
        where = family if advisor.seat.id == node else f"{node}, {family}"
        turns = enumerate(talk.turns_of(advisor), 1)
        lines = "\n".join(f"- Round {number}: {_position(talk, turn)}" for number, turn in turns)
        blocks.append(f"**{advisor.seat.id}**, {advisor.seat.title} ({literal(where)})\n\n{lines}")
    scores = table(
        ["Seat", *(f"Round {each.number}" for each in talk.rounds)],
        [
            [
                advisor.seat.id,
                *("–" if turn.score is None else str(turn.score) for turn in talk.turns_of(advisor)),
            ]
            for advisor in talk.advisors
        ],
    )
    about = "A check of each answer's form, from 0 to 100. It never weighs an opinion."
    return paragraphs("## Positions", *blocks, "## Form Scores", about, scores)


def _position(talk: Debate, turn: Turn) -> str:
    if not turn.text:
        return "*no answer*"
    return literal(talk.with_names(turn.position)) if turn.position else "*no position stated*"
