"""A swarm's options."""

from typing import Annotated

from pydantic import Field, field_validator

from swarm_tui.kit import CheckTimeout, Command, Flag, NoSandbox, Options
from swarm_tui.protocols.swarm.domains import GROUPS, DomainName


class SwarmOptions(Options):
    domain: DomainName | None = Field(None, description="The kind of work. Without it, the lead is asked.")
    deliverable: str | None = Field(None, description="What to hand over. Default: the domain's usual one.")
    check: Annotated[str | None, Flag(label="Check with", metavar="CMD")] = Field(
        None, description="Run this command, such as your tests, on a sandboxed copy with the edits applied."
    )
    may_edit_tests: bool = Field(
        False,
        description="Let the check use the patch's own tests and settings, for a task that changes them.",
    )
    quick: bool = Field(False, description="Take the task as its own specification, and make it one task.")
    width: int = Field(2, ge=2, le=3, description="Nodes for each persona: 2 or 3. With --quick it is 2.")
    max_tasks: Annotated[int, Flag(label="Most tasks")] = Field(
        8, ge=1, le=64, description="The most tasks that the plan may have."
    )
    persona: Annotated[tuple[str, ...], Flag(label="Other personas", metavar="GROUP=ID")] = Field(
        (), description="Seat another persona for a group, as in review=qa-engineer."
    )
    personas: Annotated[str | None, Flag(label="Persona folder", metavar="DIR")] = Field(
        None, description="Take every persona from this folder, with no fall-back."
    )
    check_timeout: CheckTimeout = 600
    no_sandbox: NoSandbox = False

    @field_validator("persona")
    @classmethod
    def _name_groups(cls, choices: tuple[str, ...]) -> tuple[str, ...]:
        for choice in choices:
            group, persona = _split(choice)
            if not persona:
                raise ValueError(f"write GROUP=ID, as in review=qa-engineer, not {choice!r}")
            if group not in GROUPS:
                raise ValueError(
                    f"{group!r} is not one of {', '.join(GROUPS)}{Options.suggestion(group, GROUPS)}"
                )
        return choices

    def command(self) -> Command | None:
        return Command(self.check, self.check_timeout, not self.no_sandbox) if self.check else None

    @property
    def given_domain(self) -> DomainName | None:
        """A quick run with a check is about code, and spends no call on learning that."""
        return self.domain or ("code" if self.quick and self.check else None)

    @property
    def nodes_a_persona(self) -> int:
        return 2 if self.quick else self.width

    @property
    def chosen_personas(self) -> dict[str, str]:
        return dict(map(_split, self.persona))


def _split(choice: str) -> tuple[str, str]:
    group, _, persona = choice.partition("=")
    return group.strip().lower(), persona.strip()
