"""What a board holds. Its numbers are whole hundredths, so that no float decides anything."""

from dataclasses import dataclass
from typing import Literal, get_args

from swarm_tui.kit import Record

Kind = Literal["idea", "risk", "question", "decision", "evidence"]
Status = Literal["open", "resolved", "discarded"]
Verb = Literal["create", "merge_duplicate", "reinforce", "object", "resolve", "noop"]
"""In the order in which they apply."""
Mistake = Literal["invalid", "failed"]

KINDS: tuple[Kind, ...] = get_args(Kind)
VERBS: tuple[Verb, ...] = get_args(Verb)
USER = "user"

CREATED, MERGED, REINFORCED, OBJECTED, DECAY = 50, 10, 20, 15, 5
QUIET_TICKS = 2


class Move(Record):
    """What one role did in one tick, and a line of signals.jsonl."""

    tick: int
    role: str
    action: Verb | Mistake
    target_id: str | None = None
    duplicate_id: str | None = None
    kind: Kind | None = None
    content: str = ""
    rationale: str = ""
    changed: tuple[str, ...] = ()
    """The signals that it changed once merges were followed. Of a merge, the survivor is first."""
    error: str | None = None


@dataclass(frozen=True)
class Signal:
    id: str
    kind: Kind
    content: str
    created_by: str
    last_touched_tick: int
    support: int
    objection: int = 0
    status: Status = "open"
    backers: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    strengths: tuple[int, ...] = ()
    """After each tick from its first, until the one that closed it."""

    @property
    def strength(self) -> int:
        return self.strengths[-1]

    def decay(self, tick: int) -> int:
        """Closing a signal touches it, so a closed one has none."""
        return DECAY * (tick - self.last_touched_tick) if self.status == "open" else 0


@dataclass(frozen=True)
class Board:
    signals: tuple[Signal, ...] = ()
    moves: tuple[Move, ...] = ()
    stirred: tuple[str | None, ...] = ()
    """For each tick, why it was not quiet."""
    tick: int = 0

    @property
    def open(self) -> list[Signal]:
        """Strongest first, and on a tie the older."""
        return sorted((each for each in self.signals if each.status == "open"), key=lambda s: -s.strength)

    @property
    def quiet_ticks(self) -> int:
        return next((n for n, why in enumerate(reversed(self.stirred)) if why), len(self.stirred))

    @property
    def converged(self) -> bool:
        return bool(self.signals) and self.quiet_ticks >= QUIET_TICKS

    def moves_on(self, signal: Signal, action: Verb | None = None) -> list[Move]:
        return [move for move in self.moves if signal.id in move.changed and action in (None, move.action)]

    def contested(self, signal: Signal) -> bool:
        both = self.moves_on(signal, "reinforce") and self.moves_on(signal, "object")
        return signal.status == "open" and bool(both)

    def fading(self, signal: Signal) -> bool:
        """At convergence nothing has been touched lately, so idleness alone would dim the leaders too."""
        return signal.decay(self.tick) >= 2 * DECAY and signal.strength < CREATED


def decimal(hundredths: int) -> str:
    return f"{hundredths / 100:.2f}"
