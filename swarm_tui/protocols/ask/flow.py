"""A conversation with several seats, none of which sees another."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from swarm_tui.kit import (
    DATA,
    Act,
    Answer,
    History,
    Options,
    Pane,
    Panel,
    Prompt,
    Reply,
    Result,
    Round,
    Rounds,
    Run,
    Seat,
    Setup,
    answers,
    earlier_run,
    opening_words,
    own_answer,
    paragraphs,
    quoted,
    template,
)
from swarm_tui.kit.markdown import closed, demoted, literal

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
    panel, turns = Panel.seat(run, seating(run.setup)), list[Turn]()
    run.record("opening", Pane(name="frontier", holds="answers", empty="Each seat's answers show here."))
    rounds = Rounds(run, None, then="your reply")
    async for round in rounds:
        turns.append(await take_turn(panel, round, turns, rounds.taken.of(Act.NOTE)))
        run.record(f"{round.key}/done", result(panel, turns))
        round.offer, round.offer_answers = OFFER, (Act.NOTE, Act.WRAP_UP)
        round.settle(unless=(Act.NOTE,))
    return result(panel, turns)


def count_calls(setup: Setup, options: Options) -> tuple[int, int]:
    return len(seating(setup)), len(seating(setup))


def seating(setup: Setup) -> list[Seat]:
    """One seat for each node; or in a follow-up the earlier run's own seats, unless they were a crowd."""
    final = setup.earlier.answers if setup.earlier else ()
    seats: dict[str, Seat] = {}
    for node in setup.nodes:
        own = [seated for seated in final if seated.node == node.name and len(final) <= _MOST_INHERITED_SEATS]
        for name, title in [(seated.seat, seated.title) for seated in own] or [(node.name, "")]:
            seat = Seat(id=Seat.id_for(name, seats), node=node.name, title=title)
            seats[seat.id] = seat
    return list(seats.values())


async def take_turn(panel: Panel, round: Round, turns: Sequence[Turn], said: Sequence[Act]) -> Turn:
    async def answer(seat: Seat) -> Reply[str]:
        asked = prompt(panel.run.setup, seat, turns, said)
        reply = await panel.run.ask(panel.call(round, seat, "answer", asked))
        panel.show(round, reply)
        return reply

    addressed = [seat for seat in panel.seats if not turns or _meant_for(seat, said)]
    return Turn(said, {reply.seat.id: reply for reply in await panel.each(round, answer, addressed)})


@template
def prompt(setup: Setup, seat: Seat, turns: Sequence[Turn], said: Sequence[Act]) -> Prompt:
    parts, answered = _earlier(setup, seat, age=len(turns) + 1), list[Act]()
    for number, turn in enumerate(turns, 1):
        if isinstance(reply := turn.replies.get(seat.id), Answer):
            asked = paragraphs(*_user_replies(seat, turn.said))
            parts.append(own_answer(reply, f"turn {number}", len(turns) + 1 - number, before=asked))
            answered += turn.said
    question = quoted("question", setup.question)
    first_ask = f"Now answer the new question.\n\n{question}" if setup.earlier else "Answer the question."
    return Prompt(
        persona=PERSONA,
        shared=question,
        parts=(*parts, *_user_replies(seat, said)),
        ask="Answer the user's latest reply." if turns else first_ask,
        has_notes=tuple(act.text for act in (*answered, *said)),
    )


def result(panel: Panel, turns: Sequence[Turn]) -> Result:
    blocks = []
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
    latest = answers(turns[-1].replies.values())
    return Result(
        outcome={"seats": [_described(seat, turns) for seat in panel.seats]},
        headline=" · ".join(_opening(answer, max(40, 180 // len(latest))) for answer in latest),
        report=paragraphs(*blocks),
        answer="\n\n---\n\n".join(closed(answer.text) for answer in latest),
    )


def _opening(answer: Answer[str], width: int) -> str:
    return f"{answer.seat.id}: {opening_words(answer.text, width - len(answer.seat.id))}"


def _described(seat: Seat, turns: Sequence[Turn]) -> JsonValue:
    replies = [turn.replies.get(seat.id) for turn in turns]
    last = next((reply for reply in reversed(replies) if isinstance(reply, Answer)), None)
    return {
        "seat": seat.id,
        "node": last.node if last else seat.node,
        "family": last.family if last else None,
        "answers": [reply.text if isinstance(reply, Answer) else None for reply in replies],
    }


def _meant_for(seat: Seat, said: Sequence[Act]) -> list[Act]:
    return [act for act in said if not act.targets or seat.id in act.targets]


def _user_replies(seat: Seat, said: Sequence[Act]) -> list[str]:
    return [quoted("user-reply", act.text) for act in _meant_for(seat, said)]


def _earlier(setup: Setup, seat: Seat, age: int) -> list[History]:
    if not (earlier := setup.earlier):
        return []
    report = [History("the earlier report", quoted("earlier-report", earlier.report), age + 1)]
    return [History("the earlier run", earlier_run(earlier, seat), age), *(report if earlier.report else [])]
