"""The keys of a [[node]] table that runs an agent CLI."""

import re

from pydantic import field_validator

from swarm_tui.nodes.agent import adapter_folders, adapter_names
from swarm_tui.nodes.config import NodeConfig
from swarm_tui.text.phrases import suggestion

_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*")


class CliConfig(NodeConfig):
    args: list[str] = []  # noqa: RUF012
    api_key_env: list[str] = []  # noqa: RUF012
    via: str | None = None

    @field_validator("api_key_env", mode="before")
    @classmethod
    def _are_names(cls, given: object) -> list[str]:
        names = [
            str(name).strip().removeprefix("$") for name in (given if isinstance(given, list) else [given])
        ]
        if not all(map(_VARIABLE.fullmatch, names)):
            raise ValueError("give the name of an environment variable, in capitals, never the key itself")
        return names


class AgentConfig(CliConfig):
    agent: str

    @field_validator("agent")
    @classmethod
    def _has_an_adapter(cls, name: str) -> str:
        known = adapter_names()
        if (name := name.strip()) not in known:
            raise ValueError(
                f"there is no adapter {name!r}{suggestion(name, known)}; use one of {', '.join(known)}, "
                f"or add a file to {adapter_folders()[1]}"
            )
        return name
