"""Who sits in a debate, and what has been said in it."""

from dataclasses import dataclass, field
from typing import Literal

from swarm_tui.kit import (
    LEAD,
    Answer,
    Call,
    Panel,
    Prompt,
    Reply,
    Round,
    Rounds,
    Run,
    Seat,
    answers,
    seats_by_node,
)
from swarm_tui.protocols.debate.options import MOST_ROUNDS, DebateOptions
from swarm_tui.protocols.debate.replies import Map

MODERATOR, IMPLEMENTER = "moderator", "implementer"

Stance = Literal["for", "against", "middle"]
STANCES: dict[Stance, str] = {"for": "advocate", "against": "skeptic", "middle": IMPLEMENTER}
"""One model agrees with itself, so a lone node fills three seats, each with a side to argue."""


@dataclass(frozen=True)
class Turn:
    round: int
    reply: Reply[str]
    position: str | None = None
    score: int | None = None

    @property
    def seat(self) -> Seat:
        return self.reply.seat

    @property
    def text(self) -> str:
        """Empty if the seat gave no answer."""
        return self.reply.text if isinstance(self.reply, Answer) else ""

    @property
    def invented(self) -> bool:
        """Whether it has a quote that was not found."""
        return isinstance(self.reply, Answer) and any(
            each.status == "not-found" for each in self.reply.citations
        )


@dataclass
class Debate:
    run: Run
    options: DebateOptions
    panel: Panel
    moderator: Seat
    rounds: Rounds
    held: list[Round] = field(default_factory=list)
    """The rounds that are over."""
    turns: dict[tuple[int, str], Turn] = field(default_factory=dict)
    """By round and seat."""
    notes: dict[int, Reply[str]] = field(default_factory=dict)
    """The moderator's, by round."""
    maps: dict[int, Reply[Map]] = field(default_factory=dict)
    """Under `auto`, by round."""
    answers: dict[str, str] = field(default_factory=dict)
    """The user's, by the id of the seats' question."""

    @property
    def planned(self) -> int:
        return self.rounds.planned or 0

    def map_of(self, round: int) -> Map | None:
        return reply.value if isinstance(reply := self.maps.get(round), Answer) else None

    def note_on(self, round: int) -> str:
        """The moderator's note, or the map in words. Empty if there is neither."""
        if not (mapped := self.map_of(round)):
            return note.text if isinstance(note := self.notes.get(round), Answer) else ""
        options = (f"- {each.text} ({', '.join(each.advisors)})" for each in mapped.options)
        cruxes = [f"- {crux}" for crux in mapped.cruxes]
        return "\n".join(["Options:", *options, *(["Cruxes:", *cruxes] if cruxes else [])])

    def last_answer(self, seat: Seat) -> Answer[str] | None:
        return next(iter(answers(turn.reply for turn in reversed(self.turns_of(seat)))), None)

    def role_of(self, seat: Seat) -> str:
        return IMPLEMENTER if seat == self.panel.seats[-1] else "advisor"

    def stance_of(self, seat: Seat) -> Stance | None:
        return [*STANCES][self.panel.seats.index(seat)] if len(self.run.setup.nodes) == 1 else None

    def turns_of(self, seat: Seat) -> list[Turn]:
        return [self.turns[round.number, seat.id] for round in self.held]

    def turns_in(self, round: Round) -> list[Turn]:
        """In the order of their labels, which tells nothing of the roster."""
        return [
            self.turns[round.number, seat.id]
            for seat in sorted(self.panel.seats, key=lambda seat: seat.label)
        ]

    def others_latest(self, seat: Seat) -> list[Turn]:
        """What a seat may read of the others."""
        latest = {turn.seat.label: turn for round in self.held for turn in self.turns_in(round) if turn.text}
        return [latest[label] for label in sorted(latest) if label != seat.label and self.options.cross]

    def synthesis_call(self, step: str, prompt: Prompt) -> Call:
        return Call(step, self.moderator, "synthesis", len(self.held), prompt, section=("Synthesis",))


def convene(run: Run, options: DebateOptions) -> Debate:
    seats = seats_by_node(run.setup, lone=len(STANCES), reserved=(MODERATOR, LEAD))
    titles = (
        [*STANCES.values()] if len(run.setup.nodes) == 1 else [*["advisor"] * (len(seats) - 1), IMPLEMENTER]
    )
    titled = [seat.model_copy(update={"title": title}) for seat, title in zip(seats, titles, strict=True)]
    panel, moderator = Panel.seat(run, titled, quorum=2, label="Advisor"), run.lead_seat(MODERATOR)
    run.seat(moderator)
    rounds = Rounds(
        run, options.planned_rounds, most=MOST_ROUNDS, then="synthesis", may_settle=options.is_auto
    )
    return Debate(run, options, panel, moderator, rounds)
