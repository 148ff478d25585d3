"""The base of everything that is written to a journal."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Frozen, so that states can share it. Built on first use, so that start-up stays short."""

    model_config = ConfigDict(frozen=True, defer_build=True)
