"""A swarm as it stands: its documents, its verdicts and its tasks."""

from dataclasses import dataclass, field

from swarm_tui.kit import Answer, Failed, Persona, Run, Stop
from swarm_tui.protocols.swarm.domains import DOMAINS, DomainName
from swarm_tui.protocols.swarm.merges import Accord
from swarm_tui.protocols.swarm.options import SwarmOptions
from swarm_tui.protocols.swarm.plan import Task
from swarm_tui.protocols.swarm.preflight import Material

PHASES = {0: "Preflight", 1: "Gather Inputs", 2: "Synthesize and Challenge", 3: "Decompose and Produce"}


class Blocker(Stop):
    """Tier 3. With neither failed steps to mend nor another way on, a rule has ended the run for good."""

    def __init__(
        self, reason: str, evidence: str = "", caused_by: tuple[Failed, ...] = (), way_on: str = ""
    ) -> None:
        super().__init__(reason, caused_by, final=not caused_by and not way_on)
        self.evidence, self.way_on = evidence, way_on


@dataclass(frozen=True)
class Place:
    """Where a call stands: in the step keys, and in the log's tree."""

    phase: int
    key: str
    section: tuple[str, ...]

    @classmethod
    def of(cls, phase: int) -> "Place":
        return cls(phase, f"p{phase}", (f"Phase {phase}: {PHASES[phase]}" if phase else PHASES[0],))

    def at(self, key: str, title: str = "") -> "Place":
        return Place(self.phase, f"{self.key}/{key}", (*self.section, title) if title else self.section)


@dataclass(frozen=True)
class Judgment:
    verdict: str
    findings: tuple[str, ...]
    """The words of those who did not pass it."""
    unparseable: tuple[Failed, ...] = ()
    """Malformed verdicts, where nothing else stands against the work."""


@dataclass
class TaskWork:
    task: Task
    state: str = "waiting"
    result: Answer[str] | None = None
    fixes: int = 0
    verdicts: list[str] = field(default_factory=list)
    blocked_by: str = ""
    findings: tuple[str, ...] = ()
    caused_by: tuple[Failed, ...] = ()

    @property
    def passed(self) -> bool:
        return self.state == "passed"

    def block(self, reason: str, caused_by: tuple[Failed, ...] = ()) -> None:
        self.state, self.blocked_by, self.caused_by = "blocked", reason, caused_by


@dataclass
class Swarm:
    run: Run
    options: SwarmOptions
    material: Material
    domain: DomainName | None = None
    deliverable: str = ""
    summary: str = ""
    specification: str = ""
    unreviewed: bool = False
    reviews: list[str] = field(default_factory=list)
    senior: str | None = None
    tasks: list[TaskWork] = field(default_factory=list)
    patch: str = ""
    accords: dict[int, Accord] = field(default_factory=dict)
    """By phase, of its last merge."""
    consulted: dict[int, dict[str, set[str]]] = field(default_factory=dict)
    """By phase and persona, the nodes that answered."""
    halted: Stop | None = None
    """Set by one task, so that the others start nothing more."""

    @property
    def cast(self) -> dict[str, Persona]:
        return self.material.casts[self.domain] if self.domain else {}

    @property
    def has_tasks(self) -> bool:
        return not self.domain or DOMAINS[self.domain].has_tasks
