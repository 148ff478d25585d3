"""What a debate shows and saves as it goes. Its files follow claude-octopus's layout."""

from datetime import UTC, datetime

from pydantic import JsonValue

from swarm_tui.kit import (
    Answer,
    Artifact,
    Fact,
    Failed,
    Item,
    Line,
    Pane,
    Remark,
    Reply,
    Round,
    Stage,
    one_line,
)
from swarm_tui.protocols.debate.panel import MODERATOR, Debate, Turn
from swarm_tui.protocols.debate.prompts import brief_lines
from swarm_tui.protocols.debate.quality import Grade
from swarm_tui.protocols.debate.report import result_so_far


def opening(talk: Debate) -> list[Fact]:
    pane = Pane(name="frontier", holds="positions", empty="Each seat's position shows here as it answers.")
    return [pane, Artifact(path="context.md", content=_context_page(talk)), *progress(talk)]


def synthesis_stage(talk: Debate) -> list[Fact]:
    return [Stage(title="Synthesis", last=True), *progress(talk)]


def turn(talk: Debate, turn: Turn) -> list[Fact]:
    seat, reply = turn.seat, turn.reply
    rank, text = talk.panel.seats.index(seat), f"{seat.title}, as {seat.label}"
    row = Item(
        pane="frontier",
        id=f"r{turn.round}/{seat.id}",
        label=f"R{turn.round}",
        text=one_line(reply.error, 120)
        if isinstance(reply, Failed)
        else turn.position or "no position stated",
        state="failed" if isinstance(reply, Failed) else "",
        tone="bad" if isinstance(reply, Failed) else "plain" if turn.position else "faded",
        rank=turn.round,
        under=seat.id,
        numbers={} if turn.score is None else {"form": turn.score},
        seat=seat.id,
        step=reply.step,
    )
    saved = [Artifact(path=_round_file(turn.round, seat.id), content=turn.text)] if turn.text else []
    return [Item(pane="frontier", id=seat.id, text=text, tone="faded", rank=rank, seat=seat.id), row, *saved]


def asked_again(round: Round, reply: Answer[str], form: Grade) -> Line:
    text = f"{reply.seat.id} is asked once more, as {'; '.join(form.faults)}"
    return Line(text=text, tone="warning", section=round.section, seat=reply.seat.id, step=reply.step)


def note(number: int, reply: Reply[str]) -> Fact:
    if isinstance(reply, Answer):
        return Artifact(path=_round_file(number, MODERATOR), content=reply.text)
    return Remark(text=f"The moderator's note on round {number} is missing.")


def progress(talk: Debate) -> list[Fact]:
    options = talk.options
    state: dict[str, JsonValue] = {
        "debate_id": talk.run.id,
        "question": talk.run.setup.question,
        "rounds_total": talk.planned,
        "rounds_completed": len(talk.held),
        "advisors": [seat.id for seat in talk.panel.seats],
        "user_context": {
            "goal": options.goal,
            "priority": options.priority,
            "constraints": [*options.constraints],
        },
        "status": None,
        "created_at": _started(talk),
    }
    return [Artifact(path="state.json", content=state, status_key="status"), result_so_far(talk)]


def _round_file(number: int, seat: str) -> str:
    return f"rounds/r{number:03}_{seat}.md"


def _started(talk: Debate) -> str:
    return datetime.fromtimestamp(talk.run.started_at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _context_page(talk: Debate) -> str:
    options, setup = talk.options, talk.run.setup
    clarifying = [*brief_lines(options), ("Evaluation", options.evaluation or "cross")]
    if setup.context:
        clarifying.append(("Files", ", ".join(file.name for file in setup.context)))
    return "\n".join(
        [
            f"# Debate: {one_line(setup.question, 200)}",
            "",
            f"**Debate ID**: {talk.run.id}",
            f"**Rounds**: {talk.planned}",
            f"**Style**: {options.style}",
            f"**Advisors**: {', '.join(seat.id for seat in talk.panel.seats)}",
            f"**Started**: {_started(talk)}",
            "",
            f"## Question\n\n{setup.question}\n",
            "## Clarifying Context\n",
            *(f"**{name}**: {value}" for name, value in clarifying),
        ]
    )
