"""What a debate shows and saves as it goes. Its files follow claude-octopus's layout."""

from datetime import UTC, datetime

from pydantic import JsonValue

from swarm_tui.kit import (
    Annotation,
    Answer,
    Artifact,
    Fact,
    Line,
    Remark,
    Round,
    Stage,
    one_line,
)
from swarm_tui.protocols.debate.panel import MODERATOR, Debate, Turn
from swarm_tui.protocols.debate.prompts import brief_lines
from swarm_tui.protocols.debate.quality import Grade
from swarm_tui.protocols.debate.report import result_so_far
from swarm_tui.protocols.debate.signoff import Signed
from swarm_tui.protocols.debate.view import FRONTIER


def opening(talk: Debate) -> list[Fact]:
    return [FRONTIER, Artifact(path="context.md", content=_context_page(talk)), *progress(talk)]


def synthesis_stage(talk: Debate) -> list[Fact]:
    return [Stage(title="Synthesis", then="sign-off" * talk.options.signs_off, last=True), *progress(talk)]


def signoff_stage() -> Stage:
    return Stage(title="Sign-off", last=True)


def signoff_remarks(signed: Signed) -> list[Remark]:
    remarks = [
        Remark(text=f"{seat} gave no sign-off, and is not counted as agreeing.")
        for seat in signed.recommendation.silent
    ]
    if len(signed.families) < 2:
        remarks.append(
            Remark(text="Fewer than two families agree with the recommendation.", reduces_confidence=True)
        )
    return remarks


def saved_turn(talk: Debate, turn: Turn) -> list[Artifact]:
    return [_round_file(talk, turn.round, turn.seat.id, turn.text)] if turn.text else []


def form_score(reply: Answer[str], form: Grade) -> Annotation:
    faults = f", as {'; '.join(form.faults)}" if form.faults else ""
    return Annotation(
        step=reply.step, text=f"Form score {form.score} of 100{faults}. It never weighs an opinion."
    )


def asked_again(round: Round, reply: Answer[str], form: Grade) -> Line:
    text = f"{reply.seat.id} is asked once more, as {'; '.join(form.faults)}"
    return Line(text=text, tone="warning", section=round.section, seat=reply.seat.id, step=reply.step)


def note(talk: Debate, number: int) -> Fact:
    if text := talk.note_on(number):
        return _round_file(talk, number, MODERATOR, text)
    what = "map of" if talk.options.is_auto else "moderator's note on"
    return Remark(text=f"The {what} round {number} is missing.")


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


def _round_file(talk: Debate, number: int, seat: str, text: str) -> Artifact:
    return Artifact(path=f"rounds/r{number:03}_{seat}.md", content=talk.panel.with_names(text))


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
