"""A conversation with several seats, none of which sees another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import JsonValue

from swarm_tui.domain.facts import Item, Pane, Remark, Result, Stage
from swarm_tui.domain.options import Options
from swarm_tui.domain.prompt import DATA, History, Prompt, paragraphs, quoted
from swarm_tui.domain.run import Answer, Call, Reply, Run, Stop, answers, failures
from swarm_tui.domain.seat import Seat, seat_id
from swarm_tui.domain.setup import Setup
from swarm_tui.domain.steering import NOTE, WRAP_UP, Act
from swarm_tui.text.markdown import closed, demoted, literal
from swarm_tui.text.plain import one_line

PERSONA = (
    f"You answer someone who is about to make a decision. Be direct, and say what you do not know. {DATA}"
)
OFFER = "Reply with a note, to all or to one seat; or continue to finish."
_MOST_INHERITED_SEATS = 5


@dataclass(frozen=True)
class Turn:
    said: Sequence[Act]
    """The user's replies that began it. The first turn has none, as the question began it."""
    replies: dict[str, Reply[str]]


async def converse(run: Run, options: Options) -> Result:
    seats = seating(run.setup)
    run.seat(*seats)
    run.record("opening", Pane(name="frontier", holds="answers", empty="Each seat's answers show here."))
    turns: list[Turn] = []
    said: list[Act] = []
    while said or not turns:
        number = len(turns) + 1
        run.record(f"r{number}/stage", Stage(title=f"Turn {number}", then="your reply"))
        addressed = [seat for seat in seats if not turns or _meant_for(seat, said)]
        replies = await run.each(addressed, lambda seat: answer(run, seat, turns, said))  # noqa: B023
        turns.append(Turn(said, {reply.seat.id: reply for reply in replies}))
        missing = [
            Remark(text=f"{each.seat.id} gave no answer in turn {number}.") for each in failures(replies)
        ]
        run.record(f"r{number}/done", *missing, result(run, seats, turns))
        if not answers(replies):
            cause = one_line(failures(replies)[0].error, 200)
            raise Stop(
                f"No seat answered ({cause}). Mend a node or swap one in, then resume.", failures(replies)
            )
        taken = await run.gate(
            f"r{number}", f"after turn {number}", number, OFFER, answered_by=(NOTE, WRAP_UP)
        )
        said = taken.of(NOTE)
    return result(run, seats, turns)


def count_calls(setup: Setup, options: Options) -> tuple[int, int]:
    return len(seating(setup)), len(seating(setup))


def seating(setup: Setup) -> list[Seat]:
    """One seat for each node; or in a follow-up the earlier run's own seats, unless they were a crowd."""
    final = setup.earlier.answers if setup.earlier else ()
    seats: dict[str, Seat] = {}
    for node in setup.nodes:
        own = [each for each in final if each.node == node.name and len(final) <= _MOST_INHERITED_SEATS]
        for name, title in [(each.seat, each.title) for each in own] or [(node.name, "")]:
            seat = Seat(id=seat_id(name, seats), node=node.name, title=title)
            seats[seat.id] = seat
    return list(seats.values())


async def answer(run: Run, seat: Seat, turns: Sequence[Turn], said: Sequence[Act]) -> Reply[str]:
    number = len(turns) + 1
    parts = _earlier(run.setup, seat, age=number)
    for age, turn in zip(range(len(turns), 0, -1), turns, strict=True):
        if isinstance(reply := turn.replies.get(seat.id), Answer):
            text = paragraphs(*_user_replies(seat, turn.said), quoted("your-answer", reply.text))
            parts.append(History(f"turn {number - age}", text, age))
    answered = [act for turn in turns if isinstance(turn.replies.get(seat.id), Answer) for act in turn.said]
    prompt = Prompt(
        persona=PERSONA,
        shared=quoted("question", run.setup.question),
        parts=(*parts, *_user_replies(seat, said)),
        ask="Answer the user's latest reply." if turns else "Answer the question.",
        has_notes=tuple(act.text for act in (*answered, *said)),
    )
    brief = replace(prompt, ask=f"{prompt.ask} Write under 100 words.")
    reply = await run.ask(
        Call(f"r{number}/{seat.id}", seat, "answer", number, prompt, brief, (f"Turn {number}",))
    )
    run.record(reply.step, *_rows(run.setup, reply, number))
    return reply


def result(run: Run, seats: Sequence[Seat], turns: Sequence[Turn]) -> Result:
    blocks = [f"# Ask: {one_line(run.setup.question, 200)}"]
    for turn in turns:
        for act in turn.said:
            blocks.append(f"## You, to {', '.join(act.targets) or 'all'}\n\n{demoted(act.text, 3)}")
        for name, reply in turn.replies.items():
            text = (
                demoted(reply.text, 3)
                if isinstance(reply, Answer)
                else f"*No answer: {literal(reply.error)}*"
            )
            blocks.append(f"## {name}\n\n{text}")
    by_seat: list[JsonValue] = []
    for seat in seats:
        replies = [turn.replies.get(seat.id) for turn in turns]
        last = next((each for each in reversed(replies) if isinstance(each, Answer)), None)
        by_seat.append(
            {
                "seat": seat.id,
                "node": last.node if last else seat.node,
                "family": last.family if last else None,
                "answers": [each.text if isinstance(each, Answer) else None for each in replies],
            }
        )
    unnamed = "\n\n---\n\n".join(closed(each.text) for each in answers(turns[-1].replies.values()))
    return Result(outcome={"seats": by_seat}, report=paragraphs(*blocks), answer=unnamed)


def _meant_for(seat: Seat, said: Sequence[Act]) -> list[Act]:
    return [act for act in said if not act.targets or seat.id in act.targets]


def _user_replies(seat: Seat, said: Sequence[Act]) -> list[str]:
    return [quoted("user-reply", act.text) for act in _meant_for(seat, said)]


def _earlier(setup: Setup, seat: Seat, age: int) -> list[History]:
    if not (earlier := setup.earlier):
        return []
    exchange = paragraphs(
        "The question follows up an earlier one.",
        quoted("earlier-question", earlier.question),
        *(quoted("user-note", note) for note in earlier.notes),
        quoted("your-earlier-answer", own) if (own := earlier.final_answer(seat)) else "",
    )
    report = [History("the earlier report", quoted("earlier-report", earlier.report), age + 1)]
    return [History("the earlier run", exchange, age), *(report if earlier.report else [])]


def _rows(setup: Setup, reply: Reply[str], number: int) -> list[Item]:
    seat, answered = reply.seat, isinstance(reply, Answer)
    rank = seating(setup).index(seat)
    return [
        Item(pane="frontier", id=seat.id, text=seat.title, rank=rank, seat=seat.id),
        Item(
            pane="frontier",
            id=reply.step,
            label=f"T{number}",
            text=one_line(reply.text if isinstance(reply, Answer) else reply.error, 160),
            state="" if answered else "failed",
            tone="plain" if answered else "bad",
            rank=number,
            under=seat.id,
            seat=seat.id,
            step=reply.step,
        ),
    ]
