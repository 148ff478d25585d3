"""An eval: for each question, three arms that share no call."""

from collections.abc import Sequence
from typing import Any

from swarm_tui.kit import (
    Answer,
    Call,
    Failed,
    NestedRun,
    Pane,
    Prompt,
    Reply,
    Result,
    Round,
    Rounds,
    Run,
    Seat,
    Setup,
    Stop,
    answers,
    quoted,
    seats_by_name,
    stated,
    template,
)
from swarm_tui.protocols.evaluation import report
from swarm_tui.protocols.evaluation.options import DEBATE, EvalOptions
from swarm_tui.protocols.evaluation.questions import Material, Question
from swarm_tui.protocols.evaluation.report import Arm, Scored
from swarm_tui.protocols.evaluation.scoring import given_answer, majority, normal

PERSONA = "You answer questions carefully."
ASK = "Reason briefly. End with one last line: `ANSWER: ` followed by the short answer, and nothing else."


async def evaluate(run: Run, options: EvalOptions) -> Result:
    questions, scored = Material.model_validate(run.setup.material).questions, list[Scored]()
    pane = Pane(name="frontier", holds="questions", empty="Each question shows here once scored.")
    run.record("opening", pane, report.result([]))
    async for round in Rounds(run, len(questions), most=len(questions), key="q"):
        scored.append(await score(run, options, round, questions[round.number - 1]))
        run.record(f"{round.key}/done", *report.progress(scored))
    return report.result(scored, with_questions=True)


def count_calls(setup: Setup, options: EvalOptions) -> tuple[int, int]:
    questions = len(Material.model_validate(setup.material).questions)
    least, most = DEBATE.calls(setup, options)
    return questions * (1 + 2 * least), questions * (1 + 2 * most)


async def score(run: Run, options: EvalOptions, round: Round, known: Question) -> Scored:
    """The debate goes first, because the vote gets as many calls as it made."""
    question = known.question
    nested = NestedRun(run, f"{round.key}/debate", (round.title, "debate"), question)
    debated: dict[str, Any] = (await DEBATE.flow(nested, options)).outcome
    argued = Arm(given_answer(debated["answer"], question), tuple(nested.replies.values()))

    def call(step: str, seat: Seat, role: str) -> Call:
        return Call(
            f"{round.key}/{step}", seat, role, round.number, alone(question), section=(round.title, role)
        )

    def said(reply: Reply[str]) -> str | None:
        return given_answer(stated(reply.text, "ANSWER"), question) if isinstance(reply, Answer) else None

    single = Seat(id="single", node=run.setup.lead.name, title="the lead, once")
    voters = seats_by_name(run.setup, [f"vote-{number + 1}" for number in range(argued.calls)])
    calls = [call(f"vote/{number}", seat, "vote") for number, seat in enumerate(voters, 1)]
    lone, *votes = await run.each([call("single", single, "single"), *calls], run.ask)
    _stop_on_an_outage(round, [lone], votes)

    arms = {
        "single": Arm(said(lone), (lone,)),
        "vote": Arm(majority([*map(said, votes)]), tuple(votes)),
        "debate": argued,
    }
    held = [
        [given_answer(position, question) for position in seat["positions"]] for seat in debated["advisors"]
    ]
    return Scored(round.number, question, normal(known.answer), arms, held)


@template
def alone(question: str) -> Prompt:
    return Prompt(PERSONA, ASK, quoted("question", question))


def _stop_on_an_outage(round: Round, *arms: Sequence[Reply[str]]) -> None:
    """Counting a node that is down as a wrong answer would falsify the result."""
    failed = Failed.among(reply for arm in arms if not answers(arm) for reply in arm)
    down = [reply for reply in failed if reply.kind not in ("empty", "cut_off")]
    if down:
        raise Stop.no_answer(f"An arm got no reply to {round.title.lower()}", down)
