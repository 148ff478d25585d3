"""An eval: for each question, three arms that share no call."""

from collections.abc import Sequence
from itertools import pairwise

from swarm_tui.domain.facts import Pane, Remark, Result, Stage
from swarm_tui.domain.prompt import Prompt, quoted
from swarm_tui.domain.run import Answer, Call, Failed, Reply, Run, Stop, answers, failures
from swarm_tui.domain.seat import Seat, seat_id
from swarm_tui.domain.setup import Setup
from swarm_tui.protocols.debate import flow as debate
from swarm_tui.protocols.debate.panel import Closing, Debate, Turn, convene
from swarm_tui.protocols.evaluation import report
from swarm_tui.protocols.evaluation.nested import NestedRun
from swarm_tui.protocols.evaluation.questions import EvalOptions, Material, Question
from swarm_tui.protocols.evaluation.report import Arm, Scored
from swarm_tui.protocols.evaluation.scoring import majority, normal, stated_answer
from swarm_tui.text.grammar import SENTENCE, grammar, more_sentences, one_of, text
from swarm_tui.text.plain import one_line

PERSONA = "You answer questions carefully."
CLOSING = "End with one last line: `ANSWER: ` followed by the short answer, and nothing else."
_SMALL_TOKENS = 300


async def evaluate(run: Run, options: EvalOptions) -> Result:
    questions = Material.model_validate(run.setup.material).questions
    pane = Pane(name="frontier", holds="questions", empty="Each question shows here once scored.")
    run.record("opening", pane, report.result([]))
    scored: list[Scored] = []
    for number, question in enumerate(questions, 1):
        run.record(f"q{number}/stage", Stage(title=f"Question {number} of {len(questions)}"))
        scored.append(await score(run, options, number, question))
        run.record(f"q{number}/done", *report.progress(scored))
        if (await run.gate(f"q{number}", f"after question {number}", after=number)).wrap_up:
            run.record(
                "wrapped", Remark(text=f"The user wrapped up after question {number} of {len(questions)}.")
            )
            break
    return report.result(scored, with_questions=True)


def count_calls(setup: Setup, options: EvalOptions) -> tuple[int, int]:
    questions = len(Material.model_validate(setup.material).questions)
    least, most = debate.count_calls(setup, options)
    return questions * (1 + 2 * least), questions * (1 + 2 * most)


async def score(run: Run, options: EvalOptions, number: int, question: Question) -> Scored:
    """A node that fails stops the eval. Counting an outage as a wrong answer would falsify the result."""
    closing = Closing(CLOSING, _answer_grammar(question.question))
    nested = NestedRun(run, f"q{number}/debate", (f"Question {number}", "debate"), question.question)
    talk = convene(nested, options)
    talk.short_answer = closing

    async def alone(step: str, seat: Seat, role: str) -> Reply[str]:
        shared, section = quoted("question", question.question), (f"Question {number}", role)
        full = Prompt(PERSONA, f"Reason briefly. {closing.ask}", shared)
        form = grammar(SENTENCE, more_sentences(0, 1), text("\n\nANSWER: "), closing.grammar)
        small = Prompt(
            PERSONA, "Give your reason, then the answer.", shared, grammar=form, max_tokens=_SMALL_TOKENS
        )
        return await run.ask(Call(f"q{number}/{step}", seat, role, number, full, small, section))

    # The vote's size is the debate's number of calls, so the debate goes first.
    await debate.hold(talk)
    argued = Arm(_concluded(nested), tuple(nested.replies.values()))
    single = Seat(id="single", node=run.setup.lead.name, title="the lead, once")
    nodes = run.setup.nodes
    voters = [
        Seat(id=seat_id(f"vote-{index + 1}"), node=nodes[index % len(nodes)].name)
        for index in range(argued.calls)
    ]
    jobs = [
        ("single", single, "single"),
        *((f"vote/{index}", seat, "vote") for index, seat in enumerate(voters, 1)),
    ]
    lone, *votes = await run.each(jobs, lambda job: alone(*job))
    _require_replies(number, [lone], votes)
    return Scored(
        number,
        question.question,
        normal(question.answer),
        {
            "single": Arm(_said(lone), (lone,)),
            "vote": Arm(majority([*map(_said, votes)]), tuple(votes)),
            "debate": argued,
        },
        _moves(talk),
    )


def _require_replies(number: int, *arms: Sequence[Reply[str]]) -> None:
    down = [
        each
        for arm in arms
        if not answers(arm)
        for each in failures(arm)
        if each.kind not in ("empty", "cut_off")
    ]
    if down:
        cause = f"{down[0].node}: {one_line(down[0].error, 200)}"
        raise Stop(f"An arm got no reply to question {number} ({cause}). Mend the node, then resume.", down)


def _said(reply: Reply[str] | None) -> str | None:
    return None if reply is None or isinstance(reply, Failed) else stated_answer(reply.text)


def _concluded(nested: NestedRun) -> str | None:
    return _said(nested.replies.get("synthesis/repair")) or _said(nested.replies.get("synthesis"))


def _moves(talk: Debate) -> list[tuple[str, str]]:
    """Each seat's answer in one round and in the next, where it gave both."""

    def held(turn: Turn) -> str:
        stated = _said(turn.reply) if isinstance(turn.reply, Answer) else None
        return stated or normal((turn.position or "").partition(", ")[0])

    pairs = (pair for advisor in talk.advisors for pair in pairwise(map(held, talk.turns_of(advisor))))
    return [(before, after) for before, after in pairs if before and after]


def _answer_grammar(question: str) -> str:
    """It follows from the question alone, never from the known answer."""
    return one_of(("yes", "no")) if "yes or no" in question.lower() else 'word (" " word){0,5}'
