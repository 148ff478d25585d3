"""A dialectic, from the first thesis to one answer."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, JsonValue

from swarm_tui.kit import (
    PROSE,
    Answer,
    Call,
    Flag,
    Form,
    Item,
    Malformed,
    Options,
    Pane,
    Prompt,
    Remark,
    Result,
    Round,
    Rounds,
    Run,
    Seat,
    Setup,
    demoted,
    doubt_false_quotes,
    keyword,
    one_line,
    opening_words,
    paragraphs,
    required,
    without_label,
)
from swarm_tui.protocols.dialectic import prompts

MOST_ROUNDS = 10
_ROLES = ("thesis", "antithesis", "synthesis")


class DialecticOptions(Options):
    rounds: Annotated[int, Flag(short="-r")] = Field(
        3, ge=1, le=MOST_ROUNDS, description="The most rounds, 1 to 10."
    )


@dataclass(frozen=True)
class Exchange:
    thesis: str
    antithesis: str
    synthesis: str
    final: bool


async def dialectic(run: Run, options: DialecticOptions) -> Result:
    question, held = run.setup.question, list[Exchange]()
    proposer, challenger, lead = seating(run)
    run.record("opening", Pane(name="frontier", holds="theses", empty="The thesis shows here."))
    async for round in Rounds(run, options.rounds, most=MOST_ROUNDS, then="the answer", may_settle=True):
        if not held:
            latest = await speak(run, round, proposer, prompts.thesis(question))
        thesis = without_label(latest.text, "STATUS")
        antithesis = await speak(run, round, challenger, prompts.antithesis(question, thesis))
        if antithesis.family == latest.family:
            remark = Remark(text="A thesis and its antithesis came from one family.", reduces_confidence=True)
            run.record(f"{round.key}/family", remark)
        latest = await speak(
            run, round, lead, prompts.synthesis(question, thesis, antithesis.text), SYNTHESIS
        )
        held.append(
            Exchange(thesis, antithesis.text, without_label(latest.text, "STATUS"), is_final(latest.text))
        )
        run.record(f"{round.key}/done", result(held))
        if held[-1].final:
            round.settle()
    doubt_false_quotes(run, latest, "synthesis")
    return result(held)


def count_calls(setup: Setup, options: DialecticOptions) -> tuple[int, int]:
    return 3, 1 + 2 * options.rounds


def seating(run: Run) -> tuple[Seat, Seat, Seat]:
    """Every later thesis is the lead's, so the challenger is of another family than the lead, if one is."""
    nodes, lead = run.setup.nodes, run.setup.lead
    challenger = max(nodes, key=lambda node: (node.family != lead.family, node.name != lead.name))
    proposer = max(nodes, key=lambda node: (node.family != challenger.family, node.name != lead.name))
    seats = (
        Seat(id="thesis", node=proposer.name),
        Seat(id="antithesis", node=challenger.name),
        run.lead_seat("synthesis"),
    )
    run.seat(*seats)
    return seats


def is_final(reply: str) -> bool:
    """Without a clear status line it is not."""
    try:
        return keyword(reply, "STATUS", ("FINAL", "CONTINUE")) == "FINAL"
    except Malformed:
        return False


def _read_synthesis(reply: str) -> str:
    if not without_label(reply, "STATUS"):
        raise Malformed("the reply has a status line, but no synthesis before it")
    return reply


SYNTHESIS: Form[str] = Form(str, _read_synthesis)


async def speak(run: Run, round: Round, seat: Seat, prompt: Prompt, form: Form[str] = PROSE) -> Answer[str]:
    role, number = seat.id, round.number
    call = Call(f"{round.key}/{role}", seat, role, number, prompt, section=round.section)
    reply = required(await run.ask(call, form), f"{round.title} has no {role}")
    thesis = f"r{number - 1}/synthesis" if number > 1 else "r1/thesis"
    item = Item(
        pane="frontier",
        id=reply.step,
        label=f"R{number} {role}",
        text=one_line(reply.text, 160),
        state="final" if seat.lead and is_final(reply.text) else "",
        rank=number * len(_ROLES) + _ROLES.index(role),
        parents=(thesis, f"r{number}/antithesis")[: _ROLES.index(role)],
        seat=seat.id,
        step=reply.step,
    )
    run.record(reply.step, item)
    return reply


def result(rounds: list[Exchange]) -> Result:
    last = rounds[-1]
    standing = (
        f"The synthesis of round {len(rounds)} saw no serious objection left."
        if last.final
        else f"This is not settled: the synthesis of round {len(rounds)} did not call itself final."
    )
    steps = [("Thesis", rounds[0].thesis)]
    for number, each in enumerate(rounds, 1):
        steps += [(f"Antithesis {number}", each.antithesis), (f"Synthesis {number}", each.synthesis)]
    report = paragraphs(
        f"## Answer\n\n{demoted(last.synthesis, 3)}\n\n*{standing}*",
        "## How It Was Reached",
        *(f"### {title}\n\n{demoted(text, 4)}" for title, text in steps[:-1]),
    )
    history: list[JsonValue] = [{role: getattr(each, role) for role in _ROLES} for each in rounds]
    outcome = {"answer": last.synthesis, "settled": last.final, "rounds": history}
    return Result(
        outcome=outcome,
        headline=("" if last.final else "Not settled: ") + opening_words(last.synthesis),
        advice=last.synthesis,
        dissent=last.antithesis,
        report=report,
        answer=last.synthesis,
    )
