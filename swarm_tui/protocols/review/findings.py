"""What seats report, and the rules that turn it into a ranking."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from swarm_tui.kit import AnyCase, Record, Text
from swarm_tui.protocols.review.preflight import Severity

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
_OTHER_WORDS = {
    "critical": "high",
    "blocker": "high",
    "major": "high",
    "minor": "low",
    "nit": "low",
    "info": "low",
}


def _severity(value: Any) -> Any:
    word = str(value).strip().lower()
    return _OTHER_WORDS.get(word, word)


def _line(value: Any) -> Any:
    """Of a range, its start. A finding with no line gets one that does not exist, and is dropped alone."""
    first = re.search(r"-?\d{1,9}", str(value))
    return int(first[0]) if first else 0


class Reported(Record):
    file: str
    line: Annotated[int, BeforeValidator(_line)]
    severity: Annotated[Severity, BeforeValidator(_severity)]
    title: str = Field(min_length=1)
    detail: Text = ""


class Findings(Record):
    findings: tuple[Reported, ...]


class Check(Record):
    id: Annotated[str, AnyCase]
    verdict: Annotated[Literal["confirm", "refute", "duplicate"], AnyCase]
    of: Annotated[str | None, AnyCase] = None
    why: Text = ""


class Checks(Record):
    checks: tuple[Check, ...]


@dataclass(frozen=True)
class Voice:
    seat: str
    family: str
    why: str = ""


@dataclass
class Finding:
    id: str
    said: Reported
    code: str
    part: int
    finder: Voice
    confirmed: list[Voice] = field(default_factory=list)
    refuted: list[Voice] = field(default_factory=list)
    duplicates: list["Finding"] = field(default_factory=list)

    @property
    def group(self) -> list["Finding"]:
        return [self, *self.duplicates]

    @property
    def severity(self) -> Severity:
        return max((each.said.severity for each in self.group), key=SEVERITIES.index)

    @property
    def backers(self) -> list[Voice]:
        return [voice for each in self.group for voice in (each.finder, *each.confirmed)]

    @property
    def dissent(self) -> list[Voice]:
        return [voice for each in self.group for voice in each.refuted]

    @property
    def families(self) -> int:
        return len({voice.family for voice in self.backers})

    @property
    def cross_checked(self) -> bool:
        return any(voice.family != self.finder.family for voice in (*self.backers, *self.dissent))

    def reaches(self, threshold: Severity | None) -> bool:
        return threshold is not None and SEVERITIES.index(self.severity) >= SEVERITIES.index(threshold)

    def fails(self, threshold: Severity | None) -> bool:
        return self.reaches(threshold) and self.families >= 2


def judged(findings: Sequence[Finding], checks: Iterable[tuple[Voice, Check]]) -> list[Finding]:
    """Apply the checks, fold duplicates into the lowest id, and rank.

    No seat can check its own, and only its first verdict on another's counts.
    """
    by_id = {each.id: replace(each, confirmed=[], refuted=[], duplicates=[]) for each in findings}
    order = {id: index for index, id in enumerate(by_id)}
    head = {id: id for id in by_id}
    for voice, check in checks:
        finding = by_id.get(check.id)
        if not finding or finding.finder.seat == voice.seat:
            continue
        if check.verdict != "duplicate":
            side = finding.confirmed if check.verdict == "confirm" else finding.refuted
            if all(each.seat != voice.seat for each in (*finding.confirmed, *finding.refuted)):
                side.append(replace(voice, why=check.why))
        elif check.of in head:
            kept, folded = sorted((head[check.id], head[check.of]), key=order.__getitem__)
            head = {id: kept if old == folded else old for id, old in head.items()}
    for id, kept in head.items():
        if id != kept:
            by_id[kept].duplicates.append(by_id[id])
    return ranked(by_id[id] for id, kept in head.items() if id == kept)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(
        findings, key=lambda each: (-SEVERITIES.index(each.severity), -each.families, len(each.dissent))
    )
