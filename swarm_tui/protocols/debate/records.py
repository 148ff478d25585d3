"""The files that describe a debate, in claude-octopus's layout.

They name the run, so their keys do too: a fork then writes its own.
"""

from datetime import UTC, datetime

from pydantic import JsonValue

from swarm_tui.kit import Artifact, Fact, Round, one_line, paragraphs
from swarm_tui.protocols.debate.panel import Debate
from swarm_tui.protocols.debate.prompts import brief_lines
from swarm_tui.protocols.debate.report import result_so_far


def save_opening(talk: Debate) -> None:
    page = Artifact(path="context.md", content=_context_page(talk))
    talk.run.record(f"opening/{talk.run.id}", page, *progress(talk))


def save_round(talk: Debate, round: Round) -> None:
    talk.run.record(f"{round.key}/done/{talk.run.id}", *progress(talk))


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


def _started(talk: Debate) -> str:
    return datetime.fromtimestamp(talk.run.started_at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _context_page(talk: Debate) -> str:
    options, setup = talk.options, talk.run.setup
    clarifying = [*brief_lines(options), ("Evaluation", options.evaluation or "cross")]
    if setup.context:
        clarifying.append(("Files", ", ".join(file.name for file in setup.context)))
    facts = {
        "Debate ID": talk.run.id,
        "Rounds": talk.planned,
        "Style": options.style,
        "Advisors": ", ".join(seat.id for seat in talk.panel.seats),
        "Started": _started(talk),
    }
    return paragraphs(
        f"# Debate: {one_line(setup.question, 200)}",
        "\n".join(f"**{name}**: {value}" for name, value in facts.items()),
        f"## Question\n\n{setup.question}\n\n## Clarifying Context",
        "\n".join(f"**{name}**: {value}" for name, value in clarifying),
    )
