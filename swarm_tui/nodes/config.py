"""The keys that every [[node]] table may have, and the base of the nodes made from one."""

import re
import unicodedata
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from swarm_tui.domain.node import OVERLOAD_WAIT_SECONDS, UNKNOWN_FAMILY, Node, NodeInfo
from swarm_tui.domain.usage import Billing, Usage
from swarm_tui.nodes.families import family_of
from swarm_tui.text.secret_names import is_secret_name

REASONING_IDLE_TIMEOUT = 300.0
USUAL_CONCURRENCY = 4
_NAME = re.compile(r"\w[\w.:/@+ -]{0,79}")


class NodeConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    name: str
    model: str | None = None
    family: str | None = None
    premium: bool = False
    timeout: float | None = Field(None, gt=0)
    max_concurrency: int | None = Field(None, ge=1)
    overload_wait: float = Field(OVERLOAD_WAIT_SECONDS, ge=0)
    reasoning: bool | None = None
    """Whether it may think in silence for minutes. Most models do, so that is assumed of any named one."""
    context_window: int | None = Field(None, ge=1)
    effort: str | None = None
    login_shell: bool | None = None
    env: dict[str, str] = Field(default_factory=dict, repr=False)
    input_price: float | None = Field(None, ge=0)
    output_price: float | None = Field(None, ge=0)
    cached_input_price: float | None = Field(None, ge=0)
    """All in US dollars for a million tokens."""

    @field_validator("name")
    @classmethod
    def _can_be_typed_in_a_list(cls, name: str) -> str:
        if not _NAME.fullmatch(name := unicodedata.normalize("NFC", name.strip())):
            raise ValueError(
                "use up to 80 letters, digits and . : / @ + - _, starting with a letter or digit"
            )
        return name

    @model_validator(mode="after")
    def _has_both_prices_or_neither(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both input_price and output_price, or neither")
        if self.cached_input_price is not None and self.input_price is None:
            raise ValueError("cached_input_price needs input_price and output_price too")
        return self


C = TypeVar("C", bound=NodeConfig)


class ConfiguredNode(Node, Generic[C]):
    """What an entry point in `swarm_tui.nodes` names: a node made from a validated `Config`."""

    Config: ClassVar[type[NodeConfig]]
    kind: ClassVar[str]

    def __init__(self, config: C, billing: Billing = "unknown", **known: Any) -> None:
        """`known` gives the fields of NodeInfo that this kind knows where the config is silent."""
        self.config = config
        self.timeout = config.timeout
        self.max_concurrency = config.max_concurrency or self.max_concurrency or USUAL_CONCURRENCY
        self.overload_wait = config.overload_wait
        model = config.model or known.get("model")
        usual = (known.get("family") or "").strip().lower()
        family = (config.family or "").strip().lower() or family_of(model) or usual
        if config.reasoning or (config.reasoning is None and (config.effort or model)):
            self.idle_timeout = max(self.idle_timeout, REASONING_IDLE_TIMEOUT)
        self.info = NodeInfo(
            name=config.name,
            kind=self.kind,
            family=family or UNKNOWN_FAMILY,
            model=model,
            premium=config.premium,
            billing=billing,
            context_window=config.context_window or known.get("context_window"),
            small=known.get("small", False),
        )

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        config = self.config
        if config.input_price is None or config.output_price is None:
            return super().price(input_tokens, output_tokens)
        return (input_tokens * config.input_price + output_tokens * config.output_price) / 1e6

    def cost_of_call(self, usage: Usage) -> float | None:
        if (cached_price := self.config.cached_input_price) is None:
            return super().cost_of_call(usage)
        uncached = self.price(usage.input_tokens - usage.cached_tokens, usage.output_tokens) or 0.0
        return uncached + usage.cached_tokens * cached_price / 1e6

    @property
    def secrets(self) -> tuple[str, ...]:
        return tuple(value for name, value in self.config.env.items() if is_secret_name(name))
