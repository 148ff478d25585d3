"""The [mcp] table of the config."""

from pydantic import BaseModel, ConfigDict, Field


class McpLimits(BaseModel):
    """`max_` is for each run, and `total_` for all the runs of one server. Costs are in US dollars."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    max_calls: int = Field(60, ge=1)
    max_cost: float = Field(2.0, ge=0)
    total_calls: int = Field(300, ge=1)
    total_cost: float = Field(10.0, ge=0)
    max_live_runs: int = Field(3, ge=1)
    commands: tuple[str, ...] = Field((), exclude=True)
    """The only ones that an agent may have a run execute."""
