"""What a review keeps: its findings with their votes, and what it read."""

import re
from collections.abc import Iterable
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from swarm_tui.kit import Record
from swarm_tui.protocols.review.proofs import Proof
from swarm_tui.protocols.review.replies import SEVERITIES, Reported, Severity, Verdict
from swarm_tui.protocols.review.spots import Spot

Status = Literal["confirmed", "unsure", "refuted", "dismissed", "fixed"]
STATUSES: tuple[Status, ...] = get_args(Status)


class Vote(Record):
    seat: str
    family: str
    verdict: Verdict = "confirm"
    severity: Severity | None = None
    why: str = ""


class Defect(BaseModel):
    """A finding, with all that was said about it."""

    model_config = ConfigDict(defer_build=True)

    id: str
    said: Reported
    spot: Spot
    finder: Vote
    fingerprint: str = ""
    part: int = 0
    named: tuple[Spot, ...] = ()
    """Other code that its text names."""
    votes: list[Vote] = Field(default_factory=list)
    duplicates: list["Defect"] = Field(default_factory=list)
    is_new: bool = True
    stale: bool = False
    """Its code has changed since it was last judged."""
    fixed: bool = False
    dismissed: str | None = None
    """The user's reason, which may be empty."""
    marked_at: float = 0
    """When the user last dismissed it, or took that back."""
    test_asked: bool = False
    proof: Proof | None = None

    @property
    def group(self) -> list["Defect"]:
        return [self, *self.duplicates]

    def voted(self, *verdicts: Verdict) -> list[Vote]:
        return [vote for each in self.group for vote in each.votes if vote.verdict in verdicts]

    @property
    def backers(self) -> list[Vote]:
        return [*(each.finder for each in self.group), *self.voted("confirm")]

    @property
    def families(self) -> int:
        return len({vote.family for vote in self.backers})

    @property
    def reproduced(self) -> bool:
        return self.proof is not None and self.proof.status == "reproduced"

    @property
    def best_proof(self) -> Proof | None:
        """Of its own and its duplicates', one that reproduced if there is any."""
        proofs = (each.proof for each in sorted(self.group, key=lambda each: not each.reproduced))
        return next(filter(None, proofs), None)

    @property
    def status(self) -> Status:
        if self.dismissed is not None:
            return "dismissed"
        if self.fixed:
            return "fixed"
        if self.families >= 2 or self._test_stands:
            return "confirmed"
        return "refuted" if self._other_verdicts == {"refute"} else "unsure"

    @property
    def is_open(self) -> bool:
        return self.status in ("confirmed", "unsure")

    @property
    def unjudged(self) -> bool:
        """No second family has said anything about it."""
        return self.status == "unsure" and not self._other_verdicts

    @property
    def severity(self) -> Severity:
        """The highest that a second family stands behind. To confirm without a severity is to agree."""
        reported = _highest(each.said.severity for each in self.group)
        corrections = [vote.severity or reported for vote in self.voted("confirm") if self._is_other(vote)]
        corrections += [each.said.severity for each in self.duplicates if self._is_other(each.finder)] * bool(
            corrections
        )
        return _highest(corrections) if corrections else reported

    def fails(self, threshold: Severity | None) -> bool:
        return self.status == "confirmed" and reaches(self.severity, threshold)

    def repeats(self, other: "Defect") -> bool:
        """The same title at the same place. Anything less is for the checkers to call a duplicate."""
        titles = {words_of(each.said.title) for each in other.group}
        return self.spot.is_at(other.spot) and words_of(self.said.title) in titles

    @property
    def _test_stands(self) -> bool:
        """A test can also pin a change that was meant, so all the other families together overrule it."""
        proof, refuters = (
            self.best_proof,
            {vote.family for vote in self.voted("refute") if self._is_other(vote)},
        )
        return bool(proof and proof.status == "reproduced" and len(refuters) < max(1, proof.other_families))

    @property
    def _other_verdicts(self) -> set[Verdict]:
        return {vote.verdict for each in self.group for vote in each.votes if self._is_other(vote)}

    def _is_other(self, vote: Vote) -> bool:
        return vote.family != self.finder.family


class Unplaced(Record):
    """A finding whose file was not found."""

    said: Reported
    finder: Vote


class Scope(Record):
    """What a review covers."""

    settings: str = ""
    """A hash of the nodes, focus and rules. Only a review with the same one builds on this."""
    focus: str = ""
    head: str = ""
    fork: str = ""
    digests: dict[str, str] = Field(default_factory=dict)
    """Of each file's diff, whether it was read now or by an earlier review."""
    reasons: dict[str, str] = Field(default_factory=dict)
    """Why each left-out file was not read."""
    committed: dict[str, list[tuple[int, int]]] = Field(default_factory=dict)
    """For each file whose change is all committed, the lines that a pull request shows."""
    follows: str | None = None
    """The earlier review that it builds on."""
    read: int = 0
    unchanged: bool = False
    """Nothing has changed since that review."""
    notes: tuple[str, ...] = ()
    last_number: int = 0
    """The highest id so far. An id is never given to a second finding."""


class Material(Record):
    root: str
    parts: tuple[tuple[str, ...], ...]
    """Each is the names of the context files that one call reads."""
    left_out: tuple[str, ...]
    scope: Scope = Field(default_factory=Scope)
    carried: tuple[Defect, ...] = ()
    unplaced: tuple[Unplaced, ...] = ()
    tests: tuple[str, ...] = ()
    """For provers, some of the repository's own tests."""
    prove: str = ""
    """The command that their tests are run with."""


class Review(BaseModel):
    """A review as far as it has come. It is also the memory that the next one gets."""

    model_config = ConfigDict(defer_build=True)

    root: str
    scope: Scope
    fail_on: Severity | None
    defects: list[Defect]
    unplaced: list[Unplaced]
    gap: str = "It has not finished."
    """Why the seats' work is incomplete. Empty once it is complete."""

    @property
    def still_open(self) -> list[Defect]:
        return [defect for defect in self.defects if defect.is_open]

    @property
    def failing(self) -> list[Defect]:
        return [each for each in self.defects if each.fails(self.fail_on)]

    @property
    def regression_tests(self) -> str:
        """A patch. The test of a refuted or dismissed finding would pin what was meant to change."""
        standing = (one for each in self.defects if each.is_open or each.fixed for one in each.group)
        return "".join(each.proof.patch for each in standing if each.proof and each.reproduced)

    @property
    def undecided(self) -> list[Defect]:
        """The findings for which only the checkers' silence would let the review pass --fail-on."""
        unjudged = (each for each in self.defects if each.unjudged and not self.failing)
        return [each for each in unjudged if reaches(each.severity, self.fail_on)]

    @property
    def lost_its_place(self) -> bool:
        """Two families report something that could fail --fail-on, and nobody could check it."""
        grave = (each for each in self.unplaced if reaches(each.said.severity, self.fail_on))
        return len({each.finder.family for each in grave}) >= 2

    @property
    def why_incomplete(self) -> str:
        if self.gap:
            return self.gap
        if self.lost_its_place:
            return "Two families report defects in files that were not found; review again with --fresh."
        if undecided := [each.id for each in self.undecided]:
            return f"No second family has judged {', '.join(undecided)}. Review again to have that done."
        return ""


def reaches(severity: Severity, threshold: Severity | None) -> bool:
    return threshold is not None and SEVERITIES.index(severity) >= SEVERITIES.index(threshold)


def ranked(defects: Iterable[Defect]) -> list[Defect]:
    def rank(each: Defect) -> tuple[int, ...]:
        doubts = len(each.voted("refute"))
        return STATUSES.index(each.status), -SEVERITIES.index(each.severity), -each.families, doubts

    return sorted(defects, key=lambda each: (*rank(each), number_of(each.id)))


def number_of(id: str) -> int:
    return int(id.removeprefix("f"))


def words_of(title: str) -> str:
    return re.sub(r"[\s`]+", " ", title.casefold()).strip(" .")


def _highest(severities: Iterable[Severity]) -> Severity:
    return max(severities, key=SEVERITIES.index)
