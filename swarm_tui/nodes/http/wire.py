"""What the wire formats have in common: a request to write, and a reply to piece together."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any, ClassVar

from swarm_tui.domain.node import Completion, NodeError, Output, Request
from swarm_tui.domain.usage import LEAST_CACHED_TOKENS, Usage, estimate_tokens
from swarm_tui.nodes.families import family_of
from swarm_tui.nodes.finish_reasons import unfinished
from swarm_tui.nodes.http.addresses import with_path

Json = dict[str, Any]
CACHE_CONTROL: Json = {"cache_control": {"type": "ephemeral"}}


@dataclass
class Reply:
    """What a server has said so far, besides the text, which goes straight to `output`."""

    output: Output
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float | None = None
    stop_reason: str | None = None
    ended: bool = False
    """The stream's last event has come, whether or not the server hangs up."""

    @property
    def usage(self) -> Usage | None:
        if not self.input_tokens and not self.output_tokens:
            return None
        return Usage(
            input_tokens=self.input_tokens or 0,
            output_tokens=self.output_tokens or 0,
            cached_tokens=self.cached_tokens,
            cache_write_tokens=self.cache_write_tokens,
            cost_usd=self.cost_usd,
        )

    def completion(self) -> Completion:
        if not self.stop_reason and not self.ended:
            raise NodeError("the stream was cut before the reply ended", "cut_off", usage=self.usage)
        if self.stop_reason and (error := unfinished(self.stop_reason, "raise this node's max_tokens")):
            error.usage = self.usage
            raise error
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
    """What a request can do without, each with a pattern for a server's error about it."""

    def url(self, base: str) -> str:
        return with_path(base, self.path)

    def make_room(self) -> bool:
        """Ask for a larger window from now on. False if the format cannot, or the window is at its most."""
        return False

    @abstractmethod
    def headers(self, key: str | None) -> dict[str, str]: ...

    @abstractmethod
    def body(self, request: Request, without: Set[str]) -> Json: ...

    @abstractmethod
    def read_event(self, event: Json, reply: Reply) -> None: ...

    @abstractmethod
    def read_whole(self, document: Json, reply: Reply) -> None:
        """For a server that answers at once, although it was asked for a stream."""


def is_worth_caching(request: Request) -> bool:
    return estimate_tokens(request.shared) >= LEAST_CACHED_TOKENS


def opening(request: Request, cache_mark: Json | None = None) -> str | list[Json]:
    """The system prompt. Caches hold prefixes, so what all seats share comes before the persona."""
    if cache_mark and is_worth_caching(request):
        persona = [{"type": "text", "text": request.persona}] if request.persona.strip() else []
        return [{"type": "text", "text": request.shared, **cache_mark}, *persona]
    return "\n\n".join(filter(None, (request.shared, request.persona)))


def present(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def string(value: object) -> str:
    if value is not None and not isinstance(value, str):
        raise TypeError("expected a string")
    return value or ""
