"""The one table that gives a finding its status, from the families' latest stands and what its test did."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from typing import Literal, NamedTuple, get_args

Stand = Literal["confirm", "unsure", "refute", "fixed"]
"""To report a finding is to confirm it."""

Tally = Literal["backed", "unopposed", "disputed", "refuted", "rejected", "gone"]
Test = Literal["still-fails", "reproduced", "now-passes", "passed-once", "passed-twice", "none"]
"""Of a merged finding's tests, the one that comes first here counts."""

Ruling = Literal["confirmed", "undecided", "unsure", "refuted", "fixed"]
"""`undecided` is shown as unsure. As nothing speaks against the finding, it does not pass a gate."""

TALLIES: tuple[Tally, ...] = get_args(Tally)
TESTS: tuple[Test, ...] = get_args(Test)

# fmt: off
_TABLE: dict[Test, tuple[Ruling, ...]] = {
    #                backed       unopposed    disputed     refuted      rejected     gone
    "none":         ("confirmed", "undecided", "unsure",    "refuted",   "refuted",   "fixed"),
    # One test may miss the case, so it takes a second to speak against the finding.
    "passed-once":  ("undecided", "undecided", "unsure",    "refuted",   "refuted",   "fixed"),
    "passed-twice": ("unsure",    "unsure",    "unsure",    "refuted",   "refuted",   "fixed"),
    # A new test can pin a change that was meant. If all the other families say so, it is not saved.
    "reproduced":   ("confirmed", "confirmed", "confirmed", "confirmed", "refuted",   "confirmed"),
    # A saved test alone decides. One that is skipped, or was not run, has not passed.
    "still-fails":  ("confirmed", "confirmed", "confirmed", "confirmed", "confirmed", "confirmed"),
    "now-passes":   ("fixed",     "fixed",     "fixed",     "fixed",     "fixed",     "fixed"),
}
# fmt: on


class Said(NamedTuple):
    family: str
    stand: Stand
    turn: float
    """Seats that are asked side by side share one, so it does not matter which of them answers first."""


def ruling(tally: Tally, test: Test) -> Ruling:
    return _TABLE[test][TALLIES.index(tally)]


def latest_stands(history: Iterable[Said]) -> dict[str, Stand]:
    """By family. One that says two things in one turn is held to the one that closes less."""
    in_order = sorted(history, key=lambda said: (said.turn, -get_args(Stand).index(said.stand)))
    return {said.family: said.stand for said in in_order}


def tally_of(
    stands: Mapping[str, Stand], finders: Set[str], to_close: int, held: bool, test_rejected: bool
) -> Tally:
    """`to_close` families can call it fixed. `held`: it was confirmed, and fewer than that now disagree."""
    count = Counter(stands.values())
    if test_rejected:
        return "rejected"
    if count["fixed"] >= to_close:
        return "gone"
    if held or count["confirm"] >= 2:
        return "backed"
    if not count["refute"]:
        return "unopposed"
    checks = {stand for family, stand in stands.items() if stand != "confirm" or family not in finders}
    return "refuted" if checks == {"refute"} else "disputed"
