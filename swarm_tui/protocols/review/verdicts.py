"""The rules that turn the checkers' verdicts into votes, and merge duplicates."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from swarm_tui.protocols.review.records import Defect, Vote, number_of, ranked

Ballot = tuple[str, Vote, str | None]
"""A finding's id, a vote on it, and the id of what it is said to duplicate."""


def may_judge(seat: str, defect: Defect) -> bool:
    """No seat checks its own finding, but every seat says whether an earlier one is fixed."""
    return defect.finder.seat != seat if defect.is_new else defect.stale and defect.is_open


def judged(defects: Sequence[Defect], ballots: Iterable[Ballot], families_to_close: int = 2) -> list[Defect]:
    """Only a seat's first verdict on a finding counts."""
    by_id = {each.id: each.model_copy(deep=True) for each in defects}
    votes: dict[str, dict[str, Vote]] = defaultdict(dict)
    twins = [(each.id, first.id) for each in defects if (first := _first_like(each, defects))]
    for id, vote, of in ballots:
        if id in by_id and may_judge(vote.seat, by_id[id]):
            if vote.verdict != "duplicate":
                votes[id].setdefault(vote.seat, vote)
            elif of in by_id:
                twins.append((id, of))
    for id, given in votes.items():
        _count(by_id[id], [*given.values()], families_to_close)
    return ranked(_merged(by_id, twins))


def _first_like(defect: Defect, defects: Sequence[Defect]) -> Defect | None:
    return next((each for each in defects if defect.is_new and each.is_new and defect.repeats(each)), None)


def _count(defect: Defect, votes: list[Vote], families_to_close: int) -> None:
    if defect.is_new:  # it describes today's code, so it cannot have been fixed since
        defect.votes = [
            vote.model_copy(update={"verdict": "unsure"}) if vote.verdict == "fixed" else vote
            for vote in votes
        ]
        return

    def families(*verdicts: str) -> int:
        return len({vote.family for vote in votes if vote.verdict in verdicts})

    defect.stale, defect.fixed = False, families("fixed") >= families_to_close
    # A seat's new verdict replaces its old one, but one family alone cannot take a confirmation away.
    overturned = not defect.fixed and families("fixed", "refute") >= families_to_close
    replacing = {v.seat for v in votes if v.verdict == "confirm" or (overturned and v.verdict == "refute")}
    seats = {vote.seat for vote in votes}
    for each in defect.group:
        each.votes = [
            old for old in each.votes if old.seat not in (replacing if old.verdict == "confirm" else seats)
        ]
    defect.votes += votes


def _merged(by_id: dict[str, Defect], twins: Sequence[tuple[str, str]]) -> list[Defect]:
    """Each group of duplicates goes under its oldest finding."""
    closed = {id for id, each in by_id.items() if each.status in ("dismissed", "fixed")}
    head = {id: id for id in by_id}
    for one, other in twins:
        if not {one, other} & closed:
            kept, folded = sorted((head[one], head[other]), key=number_of)
            head = {id: kept if old == folded else old for id, old in head.items()}
    for id, kept in head.items():
        if id != kept:
            _fold(by_id[id], by_id[kept])
    heads = {id: by_id[id] for id, kept in head.items() if id == kept}
    # A closed finding must never hide a different one, so any checker's doubt keeps the two apart.
    matched = {one: other for one, other in twins if other in closed and one not in closed}
    for id, defect in [*heads.items()]:
        all_match = all(each.id in matched for each in defect.group)
        if all_match and defect.is_new and not defect.voted("confirm", "unsure"):
            _fold(heads.pop(id), by_id[matched[id]])
    return [*heads.values()]


def _fold(defect: Defect, into: Defect) -> None:
    into.duplicates += defect.group
    defect.duplicates = []
