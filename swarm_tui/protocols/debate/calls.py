"""The three kinds of call in a debate, and what each of them may see."""

from collections.abc import Sequence

from swarm_tui.domain.prompt import History, quoted
from swarm_tui.domain.run import Call
from swarm_tui.protocols.debate import compact, prompts
from swarm_tui.protocols.debate.panel import MODERATOR, Advisor, Debate, Round, Turn
from swarm_tui.protocols.debate.quality import Expected, involves_code

Parts = tuple[str | History, ...]


def answer(talk: Debate, advisor: Advisor, faults: Sequence[str] = ()) -> Call:
    number = len(talk.rounds) + 1
    parts = _seen_by(talk, advisor)
    return Call(
        step=f"r{number}/{advisor.seat.id}" + ("/again" if faults else ""),
        seat=advisor.seat,
        role=advisor.role,
        round=number,
        prompt=prompts.answer(talk, advisor, parts, expected_of(talk, advisor, False), faults),
        compact=compact.answer(talk, advisor, expected_of(talk, advisor, True), faults),
        section=round_section(number),
    )


def note(talk: Debate) -> Call:
    latest = talk.rounds[-1]
    return Call(
        step=f"r{latest.number}/{MODERATOR}",
        seat=talk.moderator,
        role="moderator",
        round=latest.number,
        prompt=prompts.note(talk, _transcript(talk, [latest])),
        compact=compact.note(talk, _transcript(talk, [latest])),
        section=round_section(latest.number),
    )


def synthesis(talk: Debate, draft: str = "", missing: Sequence[str] = ()) -> Call:
    return Call(
        step="synthesis/repair" if missing else "synthesis",
        seat=talk.moderator,
        role="synthesis",
        round=len(talk.rounds),
        prompt=prompts.synthesis(talk, _transcript(talk, talk.rounds), draft, missing),
        compact=compact.synthesis(talk, _transcript(talk, talk.rounds[-1:])),
        section=("Synthesis",),
    )


def round_section(number: int) -> tuple[str, ...]:
    return (f"Round {number}",)


def expected_of(talk: Debate, advisor: Advisor, small_model: bool) -> Expected:
    setup = talk.run.setup
    return Expected(
        words=talk.brief.words_for(small_model),
        files=[file.name for file in setup.context],
        code=involves_code(setup),
        other_labels=[turn.advisor.label for _, turn in talk.others_latest(advisor)],
    )


def _seen_by(talk: Debate, advisor: Advisor) -> Parts:
    """Its own answers; and under `cross` the others' latest, and the moderator's note."""
    now = len(talk.rounds)
    parts: list[str | History] = [
        History(f"its own round {number}", quoted("your-answer", turn.text, f"round {number}"), now - number)
        for number, turn in enumerate(talk.turns_of(advisor), 1)
        if turn.text
    ]
    if (earlier := talk.run.setup.earlier) and (before := earlier.final_answer(advisor.seat)):
        parts.insert(
            0, History("its earlier answer", quoted("your-answer", before, "before the debate"), now + 1)
        )
    parts += [_said(turn, number, now) for number, turn in talk.others_latest(advisor)]
    if written := talk.latest_note:
        parts.append(History("the moderator's note", quoted("moderator-note", written)))
    return tuple(parts)


def _transcript(talk: Debate, rounds: Sequence[Round]) -> Parts:
    """The last round is never left out: a synthesis of part of it would pass silence off as agreement."""
    now = len(talk.rounds)
    parts: list[str | History] = []
    for each in rounds:
        said = [_said(turn, each.number, now) for turn in each.answered]
        parts += [part.text for part in said] if each.number == now else said
        if silent := sorted(turn.advisor.label for turn in each.turns if not turn.text):
            parts.append(
                f"No answer came from {', '.join(silent)} in round {each.number}. That is not agreement."
            )
    return tuple(parts)


def _said(turn: Turn, number: int, now: int) -> History:
    text = quoted("answer", turn.text or "", f"{turn.advisor.label}, round {number}")
    return History(f"{turn.advisor.seat.id}'s round {number}", text, now - number)
