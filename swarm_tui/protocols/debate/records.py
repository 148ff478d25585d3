"""What a debate shows and saves as it goes. Its files follow claude-octopus's layout."""

from datetime import UTC, datetime

from pydantic import JsonValue

from swarm_tui.domain.facts import Artifact, Fact, Item, Line, Pane, Remark, Result, Stage
from swarm_tui.domain.run import Answer, Failed, failures
from swarm_tui.domain.steering import MORE
from swarm_tui.protocols.debate.brief import MOST_ROUNDS
from swarm_tui.protocols.debate.calls import round_section
from swarm_tui.protocols.debate.panel import MODERATOR, Debate, Round, Turn
from swarm_tui.protocols.debate.prompts import brief_lines
from swarm_tui.protocols.debate.quality import Grade
from swarm_tui.protocols.debate.report import outcome, title, unfinished_report
from swarm_tui.text.plain import one_line


def opening(talk: Debate) -> list[Fact]:
    pane = Pane(name="frontier", holds="positions", empty="Each seat's position shows here as it answers.")
    return [pane, Artifact(path="context.md", content=_context_page(talk)), *progress(talk, completed=0)]


def round_stage(talk: Debate, number: int) -> Stage:
    return Stage(
        title=f"Round {number} of {talk.planned}",
        then=f"round {number + 1}" if number < talk.planned else "synthesis",
        refuses={MORE: f"A debate has at most {MOST_ROUNDS} rounds."} if talk.planned >= MOST_ROUNDS else {},
    )


def synthesis_stage(talk: Debate) -> list[Fact]:
    return [Stage(title="Synthesis", last=True), *progress(talk, completed=len(talk.rounds))]


def turn(talk: Debate, taken: Turn) -> list[Fact]:
    advisor, number = taken.advisor, len(talk.rounds) + 1
    seat, reply = advisor.seat, taken.reply
    heading = Item(
        pane="frontier",
        id=seat.id,
        text=f"{seat.title}, as {advisor.label}",
        tone="faded",
        rank=talk.advisors.index(advisor),
        seat=seat.id,
    )
    row = Item(
        pane="frontier",
        id=f"r{number}/{seat.id}",
        label=f"R{number}",
        text=one_line(reply.error, 120)
        if isinstance(reply, Failed)
        else taken.position or "no position stated",
        state="failed" if isinstance(reply, Failed) else "",
        tone="bad" if isinstance(reply, Failed) else "plain" if taken.position else "faded",
        rank=number,
        under=seat.id,
        numbers={} if taken.score is None else {"form": taken.score},
        seat=seat.id,
        step=reply.step,
    )
    saved = [Artifact(path=_round_file(number, seat.id), content=taken.text)] if taken.text else []
    return [heading, row, *saved]


def asked_again(talk: Debate, reply: Answer[str], form: Grade) -> Line:
    text = f"{reply.seat.id} is asked once more, as {'; '.join(form.faults)}"
    section = round_section(len(talk.rounds) + 1)
    return Line(text=text, tone="warning", section=section, seat=reply.seat.id, step=reply.step)


def note(latest: Round) -> Fact:
    if isinstance(latest.note, Answer):
        return Artifact(path=_round_file(latest.number, MODERATOR), content=latest.note.text)
    return Remark(text=f"The moderator's note on round {latest.number} is missing.")


def progress(talk: Debate, completed: int) -> list[Fact]:
    brief = talk.brief
    state: dict[str, JsonValue] = {
        "debate_id": talk.run.id,
        "question": talk.run.setup.question,
        "rounds_total": talk.planned,
        "rounds_completed": completed,
        "advisors": [advisor.seat.id for advisor in talk.advisors],
        "user_context": {"goal": brief.goal, "priority": brief.priority, "constraints": [*brief.constraints]},
        "status": None,
        "created_at": _started(talk),
    }
    return [
        Artifact(path="state.json", content=state, status_key="status"),
        Result(outcome=outcome(talk), report=unfinished_report(talk)),
    ]


def no_quorum(latest: Round, heard: set[str]) -> str:
    who = f"only {', '.join(heard)} answered" if heard else "none answered"
    failed = failures(turn.reply for turn in latest.turns)
    shortfall = f"Round {latest.number} needs answers from two families, and {who}"
    if not failed:
        return f"{shortfall}; resume with --allow-one-family."
    causes = "; ".join(f"{each.seat.id}: {one_line(each.error, 200)}" for each in failed)
    return f"{shortfall} ({causes}). Mend what failed or swap in another node, then resume."


def no_synthesis(reply: Failed) -> str:
    return (
        f"No node could write the synthesis ({reply.node}: {one_line(reply.error, 200)}). "
        "The rounds are kept; mend a node or swap in another, then resume."
    )


def _round_file(number: int, seat: str) -> str:
    return f"rounds/r{number:03}_{seat}.md"


def _started(talk: Debate) -> str:
    return datetime.fromtimestamp(talk.run.started_at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _context_page(talk: Debate) -> str:
    brief, setup = talk.brief, talk.run.setup
    clarifying = [*brief_lines(brief), ("Evaluation", brief.evaluation or "cross")]
    if setup.context:
        clarifying.append(("Files", ", ".join(file.name for file in setup.context)))
    return "\n".join(
        [
            title(talk),
            "",
            f"**Debate ID**: {talk.run.id}",
            f"**Rounds**: {talk.planned}",
            f"**Style**: {brief.style}",
            f"**Advisors**: {', '.join(advisor.seat.id for advisor in talk.advisors)}",
            f"**Started**: {_started(talk)}",
            "",
            f"## Question\n\n{setup.question}\n",
            "## Clarifying Context\n",
            *(f"**{name}**: {value}" for name, value in clarifying),
        ]
    )
