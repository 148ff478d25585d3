"""The shapes of a brainstorm's replies."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from swarm_tui.kit import AnyCase, Many, Phrase, Record
from swarm_tui.kit.markdown import without_bold
from swarm_tui.protocols.brainstorm.axes import Axis

Id = Annotated[str, AnyCase]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(without_bold)]


class Cast(Record):
    fit: Annotated[Literal["judgment", "ground_truth", "research"], AnyCase]
    why: Phrase = ""
    axes: Many[Axis] = ()


class Attack(Record):
    target: Id
    weakness: Words


class Proposal(Record):
    text: Words
    why: Phrase = ""

    @model_validator(mode="before")
    @classmethod
    def _may_be_bare(cls, given: Any) -> Any:
        return {"text": given} if isinstance(given, str) else given


class Turn(Record):
    propose: Many[Proposal] = Field(min_length=1)
    critique: Attack | None = None


class _Speaker(Record):
    axis: str


class Voice(Turn, _Speaker):
    pass  # inherited thus, the axis comes first in the schema, and a model knows who it is playing


class Voices(Record, title="Panel"):
    turns: tuple[Voice, ...]


class Pruning(Record):
    id: Id
    reason: Phrase = ""


class Duplicate(Record):
    id: Id
    of: Id


class Hybrid(Record):
    id: Id
    text: Words
    parents: tuple[Id, ...]
    why: Phrase = ""


class Placing(Record):
    id: Id
    wins: Many[str] = ()
    sacrifices: Many[str] = ()


class Pick(Record):
    id: Id
    why: Phrase = ""


class Synthesis(Record):
    prune: Many[Pruning] = ()
    duplicates: Many[Duplicate] = ()
    hybrids: Many[Hybrid] = ()
    frontier: tuple[Placing, ...] = Field(min_length=1)
    pick: Pick


class Ruling(Record):
    id: Id
    constraint: int
    why: Phrase = ""
    verdict: Annotated[Literal["kept", "broken", "unsure"], AnyCase]


class Rulings(Record):
    rulings: tuple[Ruling, ...]


class VoicedAttack(Attack, _Speaker):
    pass


class Criticism(Record):
    critiques: tuple[VoicedAttack, ...] = Field(min_length=1)
