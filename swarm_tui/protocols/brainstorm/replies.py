"""The shapes of a brainstorm's replies."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints

from swarm_tui.domain.forms import AnyCase
from swarm_tui.protocols.brainstorm.axes import Axis

T = TypeVar("T")


def _listed(value: Any) -> Any:
    """Models write null for an empty list, and a lone string for a list of one."""
    return () if value is None else (value,) if isinstance(value, str) else value


Many = Annotated[tuple[T, ...], BeforeValidator(_listed)]
Id = Annotated[str, AnyCase]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Reason = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]


class Cast(BaseModel):
    fit: Annotated[Literal["judgment", "ground_truth", "research"], AnyCase]
    why: Reason = ""
    axes: Many[Axis] = ()


class Attack(BaseModel):
    target: Id
    weakness: Text


class Turn(BaseModel):
    propose: Many[Text] = Field(min_length=1)
    critique: Attack | None = None


class _Speaker(BaseModel):
    axis: str


class Voice(Turn, _Speaker):
    pass  # inherited thus, the axis comes first in the schema, and a model knows who it is playing


class Panel(BaseModel):
    turns: tuple[Voice, ...]


class Pruning(BaseModel):
    id: Id
    reason: Reason = ""


class Duplicate(BaseModel):
    id: Id
    of: Id


class Hybrid(BaseModel):
    id: Id
    text: Text
    parents: tuple[Id, ...]


class Placing(BaseModel):
    id: Id
    wins: Many[str] = ()
    sacrifices: Many[str] = ()


class Choice(BaseModel):
    id: Id
    why: Reason = ""


class Synthesis(BaseModel):
    prune: Many[Pruning] = ()
    duplicates: Many[Duplicate] = ()
    hybrids: Many[Hybrid] = ()
    frontier: tuple[Placing, ...] = Field(min_length=1)
    pick: Choice


class Cross(BaseModel):
    text: Text
