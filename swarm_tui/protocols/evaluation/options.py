"""An eval's options, which are a debate's and one more."""

from typing import Annotated

from pydantic import Field

from swarm_tui.kit import Flag, protocol_named

DEBATE = protocol_named("debate")


class EvalOptions(DEBATE.options):  # type: ignore[name-defined, misc]
    short_answer: Annotated[bool, Flag(hidden=True)] = True
    limit: int | None = Field(None, ge=1, description="Take only the first N questions.")
