"""Agreement is counted from the seats' own votes, and never taken from the moderator's prose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from swarm_tui.kit import Answer, Seat, scan
from swarm_tui.protocols.debate.replies import Signoff, Vote

VOTES: tuple[Vote, ...] = ("agree", "disagree", "unsure")
STANDS = {"disagree": "dissents", "unsure": "is unsure"}

_LIST_ITEM = re.compile(r" ?(?:[-*+•]|\d{1,3}[.)])\s++(.*)")
_NOTHING = re.compile(r"\W*(?:none|nothing|n/a)\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Votes:
    """On the recommendation, or on one statement."""

    cast: dict[str, tuple[Vote, str]]
    """By seat, with its reason."""
    silent: list[str]

    def of(self, vote: Vote) -> list[str]:
        return [seat for seat, (given, _) in self.cast.items() if given == vote]

    def as_json(self) -> dict[str, JsonValue]:
        return {**{vote: [*self.of(vote)] for vote in VOTES}, "silent": [*self.silent]}


@dataclass(frozen=True)
class Signed:
    recommendation: Votes
    statements: dict[str, tuple[str, Votes]]
    """By id, with its text."""
    families: set[str]
    """Those that agree with the recommendation."""


def split_statements(section: str) -> tuple[dict[str, str], str]:
    """The list items under Areas of Agreement by id, and the prose around them.

    If there is no list, each paragraph is a statement.
    """
    items: list[list[str]] = []
    prose: list[list[str]] = [[]]
    current, after_gap = prose[0], False
    for line, in_code in scan(section):
        if not in_code and (item := _LIST_ITEM.fullmatch(line)):
            items.append(current := [item[1]])
        elif after_gap and line[:1].strip() and not in_code:
            prose.append(current := [line])
        else:
            current.append(line)
        after_gap = not line.strip()
    statements, rest = (
        [text for each in group if (text := "\n".join(each).strip())] for group in (items, prose)
    )
    if not statements:
        statements, rest = rest, []
    statements = [each for each in statements if not _NOTHING.fullmatch(each)]
    claims = (
        each for each in rest if not each.rstrip("* ").endswith((":", "："))
    )  # not what leads into the list
    return {f"a{number}": text for number, text in enumerate(statements, 1)}, "\n\n".join(claims)


def count_votes(
    seats: Sequence[Seat], statements: dict[str, str], answers: Sequence[Answer[Signoff]]
) -> Signed:
    """A seat that gave no sign-off, or passed over a statement, is silent on it."""

    def votes(cast: dict[str, tuple[Vote, str]]) -> Votes:
        return Votes(cast, [seat.id for seat in seats if seat.id not in cast])

    def on(id: str) -> Votes:
        verdicts = ((each.seat.id, one) for each in answers for one in each.value.statements)
        return votes({seat: (one.verdict, one.why) for seat, one in verdicts if one.id == id})

    return Signed(
        votes({each.seat.id: (each.value.recommendation, each.value.why) for each in answers}),
        {id: (text, on(id)) for id, text in statements.items()},
        {each.family for each in answers if each.value.recommendation == "agree"},
    )
