"""What the wire formats have in common: a request to write, and a reply to piece together."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any, ClassVar

from swarm_tui.domain.node import Completion, NodeError, Output, Request
from swarm_tui.domain.usage import Usage
from swarm_tui.nodes.families import family_of

Json = dict[str, Any]

_FOR_LENGTH = {"length", "max_tokens", "model_context_window_exceeded"}
_DECLINED = {"content_filter", "refusal"}
_UNFINISHED = {"error", "abort", "tool_calls", "tool_use", "pause_turn", "schema_enforcement_failed"}


@dataclass
class Reply:
    """What a server has said so far, besides the text, which goes straight to `output`."""

    output: Output
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    stop_reason: str | None = None
    ended: bool = False
    """The stream's last event has come, whether or not the server hangs up."""

    @property
    def usage(self) -> Usage | None:
        if not self.input_tokens and not self.output_tokens:
            return None
        return Usage(
            input_tokens=self.input_tokens or 0, output_tokens=self.output_tokens or 0, cost_usd=self.cost_usd
        )

    def completion(self) -> Completion:
        reason = (self.stop_reason or "").lower()
        if not reason and not self.ended:
            raise NodeError("the stream was cut before the reply ended", "cut_off", usage=self.usage)
        if reason in _FOR_LENGTH:
            raise NodeError(
                "the reply was cut off at its length limit; raise this node's max_tokens",
                "cut_off",
                usage=self.usage,
            )
        if reason in _DECLINED:
            raise NodeError(
                f"the model declined to answer ({reason}); reword the question or seat another node",
                "permanent",
                usage=self.usage,
            )
        if reason in _UNFINISHED:
            raise NodeError(f"the reply stopped early ({reason})", "cut_off", usage=self.usage)
        return Completion(usage=self.usage, model=self.model, family=family_of(self.model))


@dataclass(frozen=True)
class Wire(ABC):
    """One wire format, set up for one node."""

    model: str | None = None
    effort: str | None = None
    max_tokens: int | None = None
    provider: str | None = None

    path: ClassVar[str]
    optional: ClassVar[Mapping[str, str]]
    """What a request can do without, each with a pattern for a server's complaint about it."""

    @abstractmethod
    def headers(self, key: str | None) -> dict[str, str]: ...

    @abstractmethod
    def body(self, request: Request, without: Set[str]) -> Json: ...

    @abstractmethod
    def read_event(self, event: Json, reply: Reply) -> None: ...

    @abstractmethod
    def read_whole(self, document: Json, reply: Reply) -> None:
        """For a server that answers at once, although it was asked for a stream."""


def present(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def string(value: object) -> str:
    if value is not None and not isinstance(value, str):
        raise TypeError("expected a string")
    return value or ""
