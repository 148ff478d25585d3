"""The shapes of a brainstorm's replies."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, model_validator

from swarm_tui.kit import AnyCase, Many, Phrase, without_bold
from swarm_tui.protocols.brainstorm.axes import Axis

Id = Annotated[str, AnyCase]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(without_bold)]


class Cast(BaseModel):
    fit: Annotated[Literal["judgment", "ground_truth", "research"], AnyCase]
    why: Phrase = ""
    axes: Many[Axis] = ()


class Attack(BaseModel):
    target: Id
    weakness: Words


class Proposal(BaseModel):
    text: Words
    why: Phrase = ""

    @model_validator(mode="before")
    @classmethod
    def _may_be_bare(cls, given: Any) -> Any:
        return {"text": given} if isinstance(given, str) else given


class Turn(BaseModel):
    propose: Many[Proposal] = Field(min_length=1)
    critique: Attack | None = None


class _Speaker(BaseModel):
    axis: str


class Voice(Turn, _Speaker):
    pass  # inherited thus, the axis comes first in the schema, and a model knows who it is playing


class Panel(BaseModel):
    turns: tuple[Voice, ...]


class Pruning(BaseModel):
    id: Id
    reason: Phrase = ""


class Duplicate(BaseModel):
    id: Id
    of: Id


class Hybrid(BaseModel):
    id: Id
    text: Words
    parents: tuple[Id, ...]
    why: Phrase = ""


class Placing(BaseModel):
    id: Id
    wins: Many[str] = ()
    sacrifices: Many[str] = ()


class Choice(BaseModel):
    id: Id
    why: Phrase = ""


class Synthesis(BaseModel):
    prune: Many[Pruning] = ()
    duplicates: Many[Duplicate] = ()
    hybrids: Many[Hybrid] = ()
    frontier: tuple[Placing, ...] = Field(min_length=1)
    pick: Choice


class VoicedAttack(Attack, _Speaker):
    pass


class Criticism(BaseModel):
    critiques: tuple[VoicedAttack, ...] = Field(min_length=1)
