"""A debate's report and outcome. The moderator writes five sections, and code all the rest."""

from textwrap import indent

from pydantic import JsonValue

from swarm_tui.kit import (
    Answer,
    Position,
    Remark,
    Result,
    Seat,
    Sections,
    closed,
    literal,
    opening_words,
    paragraphs,
)
from swarm_tui.protocols.debate.panel import Debate, Turn
from swarm_tui.protocols.debate.positions import positions_of
from swarm_tui.protocols.debate.prompts import ADVICE, AGREEMENT, DISAGREEMENT, NEXT_STEPS, shared
from swarm_tui.protocols.debate.requests import is_met, requests_of
from swarm_tui.protocols.debate.signoff import STANDS, Signed, Votes, split_statements
from swarm_tui.protocols.debate.summary import summary

MISSING = "*Missing: the moderator wrote nothing under this heading, even when asked again.*"
ALONE = "None can be claimed: only one advisor answered in the last round."


def final_result(talk: Debate, sections: Sections, short_answer: str | None, signed: Signed | None) -> Result:
    bodies = sections.bodies | (_signed_sections(sections, signed) if signed else {})
    bodies = {name: talk.panel.with_names(body) or MISSING for name, body in bodies.items()}
    remarks = []
    if sum(bool(turn.text) for turn in talk.turns_in(talk.held[-1])) == 1:
        bodies[AGREEMENT] = bodies[AGREEMENT] if signed else ALONE
        remarks.append(Remark(text="Only one advisor answered in the last round.", reduces_confidence=True))
    if sections.missing:
        remarks.append(Remark(text=f"Missing from the synthesis: {', '.join(sections.missing)}."))
    talk.run.record("synthesis/remarks", *remarks)

    # What stands before the first heading is mostly a title or a greeting, but it may be all there is.
    unsorted = closed(talk.panel.with_names(sections.preamble)) if sections.missing else ""
    written, so_far = (f"## {name}\n\n{body}" for name, body in bodies.items()), result_so_far(talk)
    parts = {
        "outcome": so_far.outcome
        | _votes_json(talk, signed)
        | ({"answer": short_answer} if talk.options.short_answer else {}),
        "headline": opening_words(bodies[ADVICE])
        if sections.bodies[ADVICE]
        else "The synthesis has no recommendation.",
        "summary": tuple(summary(talk, positions_of(talk), signed, sections.bodies[NEXT_STEPS])),
        "advice": bodies[ADVICE],
        "dissent": bodies[DISAGREEMENT],
        "consequences": bodies[NEXT_STEPS],
        "report": paragraphs(unsorted, *written, so_far.report),
        "file": "synthesis.md",
        "brief": shared(talk),
        "answer": paragraphs(
            *(f"## {name}\n\n{sections.bodies[name] or MISSING}" for name in (ADVICE, NEXT_STEPS))
        ),
    }
    return so_far.model_copy(update=parts)


def result_so_far(talk: Debate) -> Result:
    turns, positions = [turn for seat in talk.panel.seats for turn in talk.turns_of(seat)], positions_of(talk)
    is_grouped = talk.options.is_auto or talk.options.options
    options = [each for each in positions.options if is_grouped or each.holders(1)]
    requests = requests_of(talk)

    def position(turn: Turn) -> Position:
        option, text = positions.option_of(turn), turn.position and talk.panel.with_names(turn.position)
        return Position(
            seat=turn.seat.id, round=turn.round, text=text, option=option.text if option else None
        )

    mapped = talk.map_of(len(talk.held))
    return Result(
        outcome={
            "advisors": [_advisor(talk, seat) for seat in talk.panel.seats],
            "options": [
                {
                    "id": each.id,
                    "text": each.text,
                    "holders": [[seat.id for seat in each.holders(round.number)] for round in talk.held],
                }
                for each in positions.options
            ],
            "cruxes": [*map(talk.panel.with_names, mapped.cruxes if mapped else ())],
            "questions": [
                {"text": each.text, "answer": talk.answers.get(each.id)}
                for each in requests
                if not each.is_file
            ],
            "files": [
                {"path": each.text, "attached": is_met(talk, each)} for each in requests if each.is_file
            ],
        },
        headline="There is no synthesis yet.",
        report=paragraphs(_requests(talk), _positions(talk)) if talk.held else "",
        options=tuple(option.text for option in options),
        positions=tuple(map(position, turns)),
        final_steps=tuple(turn.reply.step for turn in turns),
    )


def _signed_sections(sections: Sections, signed: Signed) -> dict[str, str]:
    """A statement that any seat denies moves to Areas of Disagreement, with that seat's reason."""
    agreed, denied = list[str](), list[str]()
    for id, (text, votes) in signed.statements.items():
        (denied if votes.of("disagree") else agreed).append(_voted(f"**{id}** {text}", votes))
    if len(signed.recommendation.of("agree")) < len(signed.recommendation.cast):
        denied.insert(0, _voted("**The recommendation**", signed.recommendation))
    prose = split_statements(sections.bodies[AGREEMENT])[1]
    unvoted = prose and f"*The moderator also wrote this, on which no seat voted:* {prose}"
    return {
        AGREEMENT: sections.bodies[AGREEMENT]
        and paragraphs("\n".join(agreed) or "No statement of agreement stands.", unvoted),
        DISAGREEMENT: paragraphs(
            "From the seats' sign-off:" * bool(denied),
            "\n".join(denied),
            "What the moderator wrote, before that vote:" * bool(denied and sections.bodies[DISAGREEMENT]),
            sections.bodies[DISAGREEMENT],
        ),
    }


def _voted(statement: str, votes: Votes) -> str:
    lines = [
        f"- Agreed: {', '.join(votes.of('agree')) or 'no seat'}."
        + (f" No vote: {', '.join(votes.silent)}." * bool(votes.silent))
    ]
    for seat, (vote, why) in votes.cast.items():
        if vote != "agree":
            lines.append(f"- **{seat} {STANDS[vote]}:** {literal(why) or 'no reason given'}")
    return "- " + indent("\n".join([statement, *lines]), "  ").lstrip()


def _votes_json(talk: Debate, signed: Signed | None) -> dict[str, JsonValue]:
    if not signed:
        return {}
    statements = signed.statements.items()
    return {
        "signoff": signed.recommendation.as_json(),
        "statements": [
            {"id": id, "text": talk.panel.with_names(text), **votes.as_json()}
            for id, (text, votes) in statements
        ],
    }


def _advisor(talk: Debate, seat: Seat) -> JsonValue:
    turns, last = talk.turns_of(seat), talk.last_answer(seat)
    seated = next(node for node in talk.run.setup.nodes if node.name == seat.node)
    return {
        "seat": seat.id,
        "node": last.node if last else seated.name,
        "family": last.family if last else seated.family,
        "role": talk.role_of(seat),
        "positions": [turn.position for turn in turns],
        "scores": [turn.score for turn in turns],
        "nodes": [turn.reply.node if turn.text else None for turn in turns],
    }


def _requests(talk: Debate) -> str:
    lines = []
    for each in requests_of(talk):
        if each.is_file:
            lines.append(
                f"- The file {literal(each.text)}: {'attached' if is_met(talk, each) else '*not attached*'}"
            )
        else:
            answer = f"**You:** {literal(talk.answers[each.id])}" if is_met(talk, each) else "*Not answered.*"
            lines.append(f"- {literal(talk.panel.with_names(each.text))} {answer}")
    return "## What the Seats Asked For\n\n" + "\n".join(lines) if lines else ""


def _positions(talk: Debate) -> str:
    blocks = []
    for seat in talk.panel.seats:
        lines, last = [], ""
        for turn in talk.turns_of(seat):
            if isinstance(reply := turn.reply, Answer):
                last = literal(talk.panel.with_names(turn.position or "")) or last
                by = literal(reply.family if reply.node == seat.id else f"{reply.node}, {reply.family}")
                lines.append(
                    f"- Round {turn.round} ({by}): {last if turn.position else '*no position stated*'}"
                )
            else:
                what = "skipped" if reply.kind == "skipped" else "no answer"
                stands = f" Its last position stands: {last}" if last else ""
                lines.append(f"- Round {turn.round}: *{what}.*{stands}")
        blocks.append(f"**{seat.id}**, {seat.title}\n\n" + "\n".join(lines))
    return paragraphs("## Positions", *blocks)
