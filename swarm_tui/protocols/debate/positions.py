"""Which option each seat holds in each round, and who moved."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from swarm_tui.kit import Seat
from swarm_tui.protocols.debate.options import OTHER
from swarm_tui.protocols.debate.panel import Debate, Turn

MOVED = "MOVED BECAUSE"


@dataclass
class Option:
    id: str
    text: str
    turns: list[Turn] = field(default_factory=list)
    """Those in which a seat held it."""

    def holders(self, round: int) -> list[Seat]:
        return [turn.seat for turn in self.turns if turn.round == round]


@dataclass(frozen=True)
class Move:
    turn: Turn
    left: Option
    joined: Option
    to_majority: bool
    """More seats held the new option than any other, in the round before."""


@dataclass(frozen=True)
class Positions:
    options: list[Option]
    moves: list[Move]

    def option_of(self, turn: Turn) -> Option | None:
        return next((option for option in self.options if any(one is turn for one in option.turns)), None)


def positions_of(talk: Debate) -> Positions:
    """The user's options group the positions if there are any, and else the map, and else their wording."""
    options = [Option(f"o{number}", text) for number, text in enumerate(talk.options.options, 1)]
    for round in talk.held:
        turns = [talk.turns[round.number, seat.id] for seat in talk.panel.seats]
        staying: list[tuple[Option, Turn]] = []
        for text, holders in _groups(talk, round.number, [turn for turn in turns if turn.text]):
            option = _same_option(options, text, holders, round.number, by_wording=not talk.options.options)
            if not option:
                option = Option(f"o{len(options) + 1}", text)
                options.append(option)
            for turn in holders:
                # The map may part seats that it had merged. Only a seat's own words take it over to others.
                former = _held_in_the_same_words(options, turn)
                if former and former is not option and option.holders(round.number - 1):
                    staying.append((former, turn))
                else:
                    option.turns.append(turn)
        for former, turn in staying:
            former.turns.append(turn)

    positions = Positions(options, [])
    for seat in talk.panel.seats:
        held = [(turn, option) for turn in talk.turns_of(seat) if (option := positions.option_of(turn))]
        for (earlier, left), (turn, joined) in pairwise(held):
            if left is not joined and _folded(earlier.position or "?") != _folded(turn.position or ""):
                seats = Counter({option.id: len(option.holders(turn.round - 1)) for option in options})
                positions.moves.append(Move(turn, left, joined, seats.pop(joined.id) > max(seats.values())))
    return positions


def all_agree(talk: Debate) -> bool:
    """Whether one option holds every seat that answered in the latest round, with no quote invented."""
    number, turns = len(talk.held), [turn for turn in talk.turns_in(talk.held[-1]) if turn.text]
    if talk.map_of(number) is None or any(turn.invented for turn in turns):
        return False
    return any(len(option.holders(number)) == len(turns) for option in positions_of(talk).options)


def _groups(talk: Debate, round: int, turns: list[Turn]) -> list[tuple[str, list[Turn]]]:
    groups: dict[str, tuple[str, list[Turn]]] = {}
    mapped = None if talk.options.options else talk.map_of(round)
    by_label = {
        label: option.text for option in (mapped.options if mapped else ()) for label in option.advisors
    }
    for turn in turns:
        if text := by_label.get(turn.seat.label) or turn.position:
            is_own = text == OTHER and talk.options.options  # two that reject the options need not agree
            text = f"{OTHER} ({turn.seat.id})" if is_own else talk.panel.with_names(text)
            groups.setdefault(_folded(text), (text, []))[1].append(turn)
    return list(groups.values())


def _same_option(
    options: list[Option], text: str, holders: list[Turn], round: int, by_wording: bool
) -> Option | None:
    """The map may reword an option. It is still the same one if a holder's own position line is unchanged."""
    free = [option for option in options if not option.holders(round)]
    stated = {(turn.seat.id, _folded(turn.position)) for turn in holders if turn.position and by_wording}
    same = [option for option in free if _folded(option.text) == _folded(text)]
    for option in free:
        if any((turn.seat.id, _folded(turn.position or "")) in stated for turn in option.turns):
            same.append(option)
    return same[0] if same else None


def _held_in_the_same_words(options: list[Option], turn: Turn) -> Option | None:
    """The option that its seat held last, if its position line has not changed since."""
    held = [(own, option) for option in options for own in option.turns if own.seat == turn.seat]
    if not held or not turn.position:
        return None
    last, option = max(held, key=lambda pair: pair[0].round)
    return option if _folded(last.position or "") == _folded(turn.position) else None


def _folded(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".。")
