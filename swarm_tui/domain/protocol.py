"""What an entry point in `swarm_tui.protocols` names."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import JsonValue

from swarm_tui.domain.facts import Result
from swarm_tui.domain.options import Options
from swarm_tui.domain.persona import Persona
from swarm_tui.domain.run import Run
from swarm_tui.domain.setup import Check, ContextFile, Setup
from swarm_tui.domain.steering import MORE, WRAP_UP, ActKind

Opts = TypeVar("Opts", bound=Options)

Effect = Callable[[JsonValue], Awaitable[JsonValue]]


@dataclass(frozen=True)
class Places:
    """Where a protocol's preflight may look."""

    cwd: Path
    personas: Callable[[str | None], list[Persona]]
    """Those in the given folder alone; or for None the user's, then the bundled ones."""


@dataclass(frozen=True)
class Prepared:
    checks: tuple[Check, ...] = ()
    context: tuple[ContextFile, ...] = ()
    material: JsonValue = None
    """Journaled, and handed to the flow as `run.setup.material`."""


@dataclass(frozen=True)
class Protocol(Generic[Opts]):
    name: str
    version: int
    """Raise it when the flow can no longer replay the journals of the one before."""
    summary: str
    options: type[Opts]
    """Its flags and its launch form are made from these."""
    flow: Callable[[Run, Opts], Awaitable[Result]]
    calls: Callable[[Setup, Opts], tuple[int, int]]
    """The least and the most calls, leaving out the engine's retries and repairs."""
    subject: str = "question"
    unit: str = "round"
    needs_two_families: bool = False
    runs_unattended: bool = False
    """It makes many calls with nobody watching, so preflight also lists catalogs and how nodes are confined."""
    attaches_named_files: bool = False
    explores: bool = True
    """Whether it takes --explore and --web."""
    takes: tuple[str, ...] = (WRAP_UP, MORE)
    act_kinds: tuple[ActKind, ...] = ()
    preflight: Callable[[Setup, Opts, Places], Prepared] | None = None
    """May read files, and raises Refused. It and the effects are a protocol's only I/O."""
    effects: Mapping[str, Effect] = field(default_factory=dict)
