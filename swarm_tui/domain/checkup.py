"""What `doctor` finds out about a node. The node fills it in itself."""

from dataclasses import dataclass, field

from swarm_tui.domain.usage import Billing, Usage


@dataclass(frozen=True)
class ReadOnly:
    enforced: bool
    how: str


NO_TOOLS = ReadOnly(True, "the model is given no tools")


@dataclass(frozen=True)
class TinyCall:
    reply: str
    model: str | None
    seconds: float
    usage: Usage | None


@dataclass(frozen=True)
class ProviderModels:
    """The models that a provider lists today."""

    provider: str
    ids: frozenset[str]


@dataclass
class Checkup:
    """None stands for what cannot be known without calling a model, or does not apply."""

    name: str
    kind: str
    family: str
    model: str | None
    billing: Billing
    read_only: ReadOnly
    installed: bool | None = None
    version: str | None = None
    tried: str | None = None
    """The version of its CLI that the adapter is tested on."""
    untried: bool = False
    signed_in: bool | None = None
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    call: TinyCall | None = None

    @property
    def needs_sign_in(self) -> bool:
        return self.kind in ("agent", "acp")
