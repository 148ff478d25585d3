"""Tokens and money, with what is estimated or unknown kept apart from what is measured."""

from typing import Literal, NamedTuple

from swarm_tui.domain.record import Record

Billing = Literal["free", "subscription", "metered", "unknown"]
LEAST_CACHED_TOKENS = 1024
"""Providers do not cache a shorter prefix."""


class Usage(Record):
    """What one attempt used."""

    input_tokens: int = 0
    output_tokens: int = 0
    tokens_estimated: bool = False
    cost_usd: float | None = None
    cost_estimated: bool = False
    subscription: bool = False
    """Covered by a subscription, so it has no cost of its own, known or unknown."""
    cached_tokens: int = 0
    """The part of `input_tokens` that was read from the provider's cache."""
    cache_write_tokens: int = 0
    """The part of `input_tokens` that was written to it."""


class Tally(NamedTuple):
    """What several attempts used."""

    input_tokens: int = 0
    output_tokens: int = 0
    tokens_estimated: bool = False
    known_cost_usd: float = 0.0
    cost_estimated: bool = False
    priced_calls: int = 0
    unpriced_calls: int = 0
    subscription_calls: int = 0
    cached_tokens: int = 0

    def plus(self, usage: Usage) -> "Tally":
        priced = usage.cost_usd is not None and not usage.subscription
        return Tally(
            self.input_tokens + usage.input_tokens,
            self.output_tokens + usage.output_tokens,
            self.tokens_estimated or usage.tokens_estimated,
            self.known_cost_usd + ((usage.cost_usd or 0.0) if priced else 0.0),
            self.cost_estimated or (priced and usage.cost_estimated),
            self.priced_calls + priced,
            self.unpriced_calls + (not priced and not usage.subscription),
            self.subscription_calls + usage.subscription,
            self.cached_tokens + usage.cached_tokens,
        )

    def together(self, other: "Tally") -> "Tally":
        pairs = zip(self, other, strict=True)
        return Tally._make(
            ours or theirs if isinstance(ours, bool) else ours + theirs for ours, theirs in pairs
        )

    def since(self, earlier: "Tally") -> "Tally":
        pairs = zip(self, earlier, strict=True)
        return Tally._make(now if isinstance(now, bool) else now - then for now, then in pairs)

    @property
    def cost_usd(self) -> float | None:
        """The total, or None unless every call outside a subscription has a price."""
        return round(self.known_cost_usd, 6) if self.priced_calls and not self.unpriced_calls else None

    @property
    def tokens_text(self) -> str:
        about = "~" if self.tokens_estimated else ""
        cached = f" ({self.cached_tokens:,} cached)" if self.cached_tokens else ""
        return f"{about}{self.input_tokens:,} in{cached}, {about}{self.output_tokens:,} out"

    @property
    def cost_text(self) -> str:
        parts = []
        if self.known_cost_usd:
            parts.append(dollars(self.known_cost_usd, estimated=self.cost_estimated))
        if self.subscription_calls:
            parts.append("subscription")
        if self.unpriced_calls:
            parts.append("unknown")
        return " + ".join(parts) or ("free" if self.priced_calls else "none")


def dollars(amount: float, *, estimated: bool = False) -> str:
    return f"{'~' if estimated else ''}${amount:.{2 if amount >= 1 else 4}f}"


def estimate_tokens(text: str) -> int:
    """A little high for English and about right for code and CJK, so that what seems to fit does."""
    size = len(text.encode("utf-8", "replace"))
    beyond_ascii = size - len(text)
    return -(-(2 * size + 3 * beyond_ascii) // 7)
