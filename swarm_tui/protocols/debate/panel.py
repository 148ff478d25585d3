"""Who sits in a debate, and what has been said in it."""

import re
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Literal

from swarm_tui.domain.run import Answer, Failed, Run
from swarm_tui.domain.seat import Seat, seat_id
from swarm_tui.domain.steering import LEAD
from swarm_tui.protocols.debate.brief import Brief

MODERATOR = "moderator"
Stance = Literal["for", "against", "middle"]
LONE_NODE_STANCES: dict[Stance, str] = {"for": "advocate", "against": "skeptic", "middle": "implementer"}

_LABELS = re.compile(
    r"\b[Aa]dvisors ++([A-Z]{1,2}(?:(?:,? ++(?:and|or|&)|,) ++[A-Z]{1,2})+)\b|\b[Aa]dvisor ++([A-Z]{1,2})\b"
)


@dataclass(frozen=True)
class Advisor:
    seat: Seat
    family: str
    letter: str
    implementer: bool
    stance: Stance | None

    @property
    def label(self) -> str:
        """All that other models know it by."""
        return f"Advisor {self.letter}"

    @property
    def role(self) -> str:
        return "implementer" if self.implementer else "advisor"


@dataclass(frozen=True)
class Turn:
    advisor: Advisor
    reply: Answer[str] | Failed
    position: str | None = None
    score: int | None = None

    @property
    def text(self) -> str | None:
        return self.reply.text if isinstance(self.reply, Answer) else None


@dataclass
class Round:
    number: int
    turns: list[Turn]
    """In seat order."""
    note: Answer[str] | Failed | None = None

    @property
    def answered(self) -> list[Turn]:
        """In the order of their labels, which tells nothing of the roster."""
        return sorted((turn for turn in self.turns if turn.text), key=lambda turn: turn.advisor.letter)


@dataclass(frozen=True)
class Closing:
    ask: str
    grammar: str
    """Of the answer alone, for a small model."""


@dataclass
class Debate:
    run: Run
    brief: Brief
    advisors: list[Advisor]
    moderator: Seat
    planned: int
    rounds: list[Round] = field(default_factory=list)
    short_answer: Closing | None = None
    """For a question with one right answer, which each position and the synthesis then have to give."""

    @property
    def latest_note(self) -> str | None:
        note = self.rounds[-1].note if self.rounds else None
        return note.text if isinstance(note, Answer) else None

    def turns_of(self, advisor: Advisor) -> list[Turn]:
        return [turn for each in self.rounds for turn in each.turns if turn.advisor is advisor]

    def others_latest(self, advisor: Advisor) -> list[tuple[int, Turn]]:
        """What an advisor may read of the others, with the round of each, in the order of their labels."""
        latest = {turn.advisor.letter: (each.number, turn) for each in self.rounds for turn in each.answered}
        return [latest[letter] for letter in sorted(latest) if letter != advisor.letter and self.brief.cross]

    def is_small(self, node: str) -> bool:
        return any(each.small for each in self.run.setup.nodes if each.name == node)

    def with_names(self, text: str) -> str:
        """Put the seats' names back in the place of their labels."""
        names = {advisor.letter: advisor.seat.id for advisor in self.advisors}

        def named(match: re.Match[str]) -> str:
            letters = match[1] or match[2]
            if not all(letter in names for letter in re.findall("[A-Z]+", letters)):
                return match[0]
            return re.sub("[A-Z]+", lambda letter: names[letter[0]], letters)

        return _LABELS.sub(named, text)


def convene(run: Run, brief: Brief) -> Debate:
    nodes = run.setup.nodes
    # One model agrees with itself, so a lone node's seats are each given a side to argue.
    stances: list[Stance | None] = [*LONE_NODE_STANCES] if len(nodes) == 1 else [None] * len(nodes)
    letters = run.shuffled("labels", [_letter(index) for index in range(len(stances))])
    advisors: list[Advisor] = []
    for index, stance in enumerate(stances):
        node, last = nodes[0 if stance else index], index == len(stances) - 1
        taken = {MODERATOR, LEAD, *(advisor.seat.id for advisor in advisors)}
        seat = Seat(
            id=seat_id(f"{node.name}-{index + 1}" if stance else node.name, taken),
            node=node.name,
            title=LONE_NODE_STANCES[stance] if stance else "implementer" if last else "advisor",
        )
        advisors.append(Advisor(seat, node.family, letters[index], last, stance))
    moderator = run.lead_seat(MODERATOR)
    run.seat(*(advisor.seat for advisor in advisors), moderator)
    return Debate(run, brief, advisors, moderator, brief.planned_rounds)


def _letter(index: int) -> str:
    high, low = divmod(index, len(ascii_uppercase))
    return (ascii_uppercase[high - 1] if high else "") + ascii_uppercase[low]
