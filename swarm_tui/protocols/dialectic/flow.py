"""A dialectic, from the first thesis to one answer."""

from typing import Annotated

from pydantic import Field

from swarm_tui.kit import (
    Answer,
    Flag,
    Form,
    Malformed,
    Options,
    Panel,
    Prompt,
    Result,
    Round,
    Rounds,
    Run,
    Seat,
    Setup,
    View,
    required,
)
from swarm_tui.kit.markdown import without_label
from swarm_tui.protocols.dialectic import prompts
from swarm_tui.protocols.dialectic.view import argument, draw, is_final, result

MOST_ROUNDS = 10


class DialecticOptions(Options):
    rounds: Annotated[int, Flag(short="-r")] = Field(
        3, ge=1, le=MOST_ROUNDS, description="The most rounds, 1 to 10."
    )


async def dialectic(run: Run, options: DialecticOptions) -> Result:
    question, said = run.setup.question, list[Answer[str]]()
    panel, view = Panel.seat(run, seating(run)), View(run, lambda: draw(said))
    proposer, challenger, lead = panel.seats

    async def speak(round: Round, seat: Seat, prompt: Prompt) -> None:
        form = Form(str, _read_synthesis if seat.lead else str)
        reply = await run.ask(panel.call(round, seat, seat.id, prompt), form)
        said.append(required(reply, f"{round.title} has no {seat.id}"))
        view.show(reply.step)

    view.show("opening")
    async for round in Rounds(run, options.rounds, most=MOST_ROUNDS, then="the answer", may_settle=True):
        if not said:
            await speak(round, proposer, prompts.thesis(question))
        thesis = argument(said[-1])
        await speak(round, challenger, prompts.antithesis(question, thesis))
        await speak(round, lead, prompts.synthesis(question, thesis, said[-1].text))
        if is_final(said[-1]):
            round.settle()
    view.show("ending", *said[-1].doubts("synthesis"))
    return result(said)


def count_calls(setup: Setup, options: DialecticOptions) -> tuple[int, int]:
    return 3, 1 + 2 * options.rounds


def seating(run: Run) -> tuple[Seat, Seat, Seat]:
    """Every later thesis is the lead's, so the challenger is of another family than the lead, if one is."""
    nodes, lead = run.setup.nodes, run.setup.lead
    challenger = max(nodes, key=lambda node: (node.family != lead.family, node.name != lead.name))
    proposer = max(nodes, key=lambda node: (node.family != challenger.family, node.name != lead.name))
    return (
        Seat(id="thesis", node=proposer.name),
        Seat(id="antithesis", node=challenger.name),
        run.lead_seat("synthesis"),
    )


def _read_synthesis(reply: str) -> str:
    if not without_label(reply, "STATUS"):
        raise Malformed("the reply has a status line, but no synthesis before it")
    return reply
