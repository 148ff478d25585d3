"""A swarm's options."""

from typing import Annotated

from pydantic import Field, field_validator

from swarm_tui.kit import Flag, Options, suggestion
from swarm_tui.protocols.swarm.domains import GROUPS, DomainName


class SwarmOptions(Options):
    domain: DomainName | None = Field(None, description="The kind of work. Without it, the lead is asked.")
    deliverable: str | None = Field(None, description="What to hand over. Default: the domain's usual one.")
    width: int = Field(2, ge=2, le=3, description="Nodes for each persona: 2 or 3.")
    max_tasks: Annotated[int, Flag(label="Most tasks")] = Field(
        8, ge=1, le=64, description="The most tasks that the plan may have."
    )
    persona: Annotated[tuple[str, ...], Flag(label="Other personas", metavar="GROUP=ID")] = Field(
        (), description="Seat another persona for a group, as in review=qa-engineer."
    )
    personas: Annotated[str | None, Flag(label="Persona folder", metavar="DIR")] = Field(
        None, description="Take every persona from this folder, with no fall-back."
    )

    @field_validator("persona")
    @classmethod
    def _name_groups(cls, choices: tuple[str, ...]) -> tuple[str, ...]:
        for choice in choices:
            group, persona = _split(choice)
            if not persona:
                raise ValueError(f"write GROUP=ID, as in review=qa-engineer, not {choice!r}")
            if group not in GROUPS:
                raise ValueError(f"{group!r} is not one of {', '.join(GROUPS)}{suggestion(group, GROUPS)}")
        return choices

    @property
    def chosen_personas(self) -> dict[str, str]:
        return dict(map(_split, self.persona))


def _split(choice: str) -> tuple[str, str]:
    group, _, persona = choice.partition("=")
    return group.strip().lower(), persona.strip()
