"""A dialectic, from the first thesis to one answer."""

import re
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, JsonValue

from swarm_tui.domain.facts import Item, Pane, Remark, Result, Stage
from swarm_tui.domain.forms import PROSE, Form, Malformed
from swarm_tui.domain.options import Flag, Options
from swarm_tui.domain.prompt import paragraphs
from swarm_tui.domain.run import Answer, Call, Failed, Run, Stop
from swarm_tui.domain.seat import Seat
from swarm_tui.domain.setup import Setup
from swarm_tui.domain.steering import MORE
from swarm_tui.protocols.dialectic import prompts
from swarm_tui.text.markdown import demoted, scan
from swarm_tui.text.plain import one_line

MOST_ROUNDS = 10
_ROLES = ("thesis", "antithesis", "synthesis")
_STATUS = re.compile(r"[#*_` ]*+status[*_ ]*+:[*_` ]*+(final|continue)[.*_` ]*+", re.IGNORECASE)


class DialecticOptions(Options):
    rounds: Annotated[int, Flag(short="-r")] = Field(
        3, ge=1, le=MOST_ROUNDS, description="The most rounds, 1 to 10."
    )


@dataclass(frozen=True)
class Round:
    thesis: str
    antithesis: str
    synthesis: str
    final: bool


async def dialectic(run: Run, options: DialecticOptions) -> Result:
    question, planned, rounds = run.setup.question, options.rounds, list[Round]()
    proposer, challenger, lead = seating(run)
    run.record(
        "opening", Pane(name="frontier", holds="theses", empty="The thesis shows here."), stage(1, planned)
    )
    latest = await speak(run, proposer, 1, prompts.thesis(question))
    while len(rounds) < planned:
        number, thesis = len(rounds) + 1, split_status(latest.text)[0]
        run.record(f"r{number}/stage", stage(number, planned))
        antithesis = await speak(run, challenger, number, prompts.antithesis(question, thesis))
        if antithesis.family == latest.family:
            remark = Remark(text="A thesis and its antithesis came from one family.", reduces_confidence=True)
            run.record(f"r{number}/family", remark)
        latest = await speak(
            run, lead, number, prompts.synthesis(question, thesis, antithesis.text), SYNTHESIS
        )
        rounds.append(Round(thesis, antithesis.text, *split_status(latest.text)))
        run.record(f"r{number}/done", result(question, rounds))

        taken = await run.gate(f"r{number}", f"after round {number} of at most {planned}", after=number)
        planned = min(planned + taken.more, MOST_ROUNDS)
        if rounds[-1].final and not taken.more:
            break
        if taken.wrap_up:
            run.record("wrapped", Remark(text=f"The user wrapped up after round {number}."))
            break
    return result(question, rounds)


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


def split_status(reply: str) -> tuple[str, bool]:
    """The text, and whether it says that it is final. Without a clear status line it is not."""
    lines = [(line, None if fenced else _STATUS.fullmatch(line)) for line, fenced in scan(reply)]
    said = {status[1].lower() for _, status in lines if status}
    return "\n".join(line for line, status in lines if not status).strip(), said == {"final"}


def _read_synthesis(reply: str) -> str:
    if not split_status(reply)[0]:
        raise Malformed("the reply has a status line, but no synthesis before it")
    return reply


SYNTHESIS: Form[str] = Form(str, _read_synthesis)


async def speak(
    run: Run, seat: Seat, number: int, asked: prompts.Prompts, form: Form[str] = PROSE
) -> Answer[str]:
    role = seat.id
    reply = await run.ask(Call(f"r{number}/{role}", seat, role, number, *asked, (f"Round {number}",)), form)
    if isinstance(reply, Failed):
        cause = f"{reply.node}: {one_line(reply.error, 200)}"
        raise Stop(
            f"Round {number} has no {role} ({cause}). Mend that node or swap it, then resume.", [reply]
        )
    thesis = f"r{number - 1}/synthesis" if number > 1 else "r1/thesis"
    item = Item(
        pane="frontier",
        id=reply.step,
        label=f"R{number} {role}",
        text=one_line(reply.text, 160),
        state="final" if seat.lead and split_status(reply.text)[1] else "",
        rank=number * len(_ROLES) + _ROLES.index(role),
        parents=(thesis, f"r{number}/antithesis")[: _ROLES.index(role)],
        seat=seat.id,
        step=reply.step,
    )
    run.record(reply.step, item)
    return reply


def stage(number: int, planned: int) -> Stage:
    refuses = {MORE: f"A dialectic has at most {MOST_ROUNDS} rounds."} if planned >= MOST_ROUNDS else {}
    then = "the answer" if number == planned else "the answer, or another round"
    return Stage(title=f"Round {number} of at most {planned}", then=then, refuses=refuses)


def result(question: str, rounds: list[Round]) -> Result:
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
        f"# Dialectic: {one_line(question, 200)}",
        f"## Answer\n\n{demoted(last.synthesis, 3)}\n\n*{standing}*",
        "## How It Was Reached",
        *(f"### {title}\n\n{demoted(text, 4)}" for title, text in steps[:-1]),
    )
    history: list[JsonValue] = [{role: getattr(each, role) for role in _ROLES} for each in rounds]
    outcome = {"answer": last.synthesis, "settled": last.final, "rounds": history}
    return Result(outcome=outcome, report=report, answer=last.synthesis)
