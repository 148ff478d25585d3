"""The [sandbox] table of the config."""

import os
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field


def _absolute(path: str) -> str:
    if not os.path.isabs(expanded := os.path.expanduser(path)):
        raise ValueError(f"{path!r} has to start with / or ~/")
    return os.path.realpath(expanded)


FullPath = Annotated[str, AfterValidator(_absolute)]


class SandboxSettings(BaseModel):
    """What the sandbox lets through, beyond its defaults."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    network: bool = False
    read: tuple[FullPath, ...] = ()
    write: tuple[FullPath, ...] = ()
    env: tuple[str, ...] = ()
    """The names of variables to pass on."""
    memory_mb: int = Field(4096, ge=16)
    disk_mb: int = Field(4096, ge=1)
