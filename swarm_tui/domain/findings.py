"""Defects in code, as screens and exports see them, whichever protocol found them."""

from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import Field, JsonValue

from swarm_tui.domain.record import Record

Severity = Literal["low", "medium", "high"]
Status = Literal["confirmed", "unsure", "refuted", "dismissed", "fixed"]
Anchor = Literal["line", "removed", "file"]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
STATUSES: tuple[Status, ...] = get_args(Status)
ANCHOR_NOTES = {"line": "", "removed": " (a removed line)", "file": " (the line is not known)"}
"""What follows a `path:line` wherever one is shown."""


class Finding(Record):
    id: str
    status: Status
    severity: Severity
    title: str
    detail: str = ""
    """Markdown, as a model wrote it."""
    file: str
    line: int
    anchor: Anchor = "line"
    """What `line` is: a line of the new file, one of the old file, or only somewhere to start reading."""
    diff: str = ""
    """The lines around it, each as `>` or a space, a number in five columns, a space, and a diff's line."""
    verdicts: str = ""
    """Markdown: who stands behind it, who does not, and why."""
    is_new: bool = True
    fingerprint: str = ""
    """Stays the same while the finding is followed from run to run."""
    in_pull_request: bool = False
    """Its line is committed, and is in the diff as a forge shows it, with three lines of context."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def is_open(self) -> bool:
        return self.status in ("confirmed", "unsure")


class Again(Record):
    """How to repeat the run on the code as it is by then."""

    question: str
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """In place of the run's own."""


class Findings(Record):
    listed: tuple[Finding, ...] = ()
    """The most important first."""
    complete: bool = False
    caveats: tuple[str, ...] = ()
    """Plain lines on what was not read, or could not be placed."""
    folder: str | None = None
    """What the paths count from."""
    commit: str | None = None
    again: Again | None = None

    @property
    def confirmed(self) -> list[Finding]:
        return [each for each in self.listed if each.status == "confirmed"]


@dataclass(frozen=True)
class Dismissal:
    id: str
    reason: str | None
    """None takes a dismissal back."""
    at: float
