"""The caps on calls and money, counted over the whole run."""

from dataclasses import dataclass, field

from swarm_tui.domain.node import Node, Request
from swarm_tui.domain.state import State
from swarm_tui.domain.usage import dollars, estimate_tokens
from swarm_tui.engine.requests import REPLY_TOKENS
from swarm_tui.text.phrases import counted


@dataclass
class Budget:
    state: State
    reserved: dict[str, float] = field(default_factory=dict)
    """By step, what the attempts in flight may yet cost."""

    def reserve(self, step: str, node: Node, request: Request) -> str | None:
        """Set aside what an attempt may cost, or say why it cannot start."""
        caps = self.state.settings
        if caps.max_calls is not None and self.state.calls_toward_cap >= caps.max_calls:
            return (
                f"The cap of {counted(caps.max_calls, 'call')} is reached; resume with a higher --max-calls."
            )
        cost = 0.0
        if caps.max_cost is not None and node.info.billing != "subscription":
            cost = node.price(estimate_tokens(request.whole), request.max_tokens or REPLY_TOKENS) or 0.0
            spent = self.state.tally.known_cost_usd
            if cost and spent + sum(self.reserved.values()) + cost > caps.max_cost:
                return (
                    f"With {dollars(spent)} spent, the next call ({dollars(cost, estimated=True)}) could "
                    f"pass the cap of {dollars(caps.max_cost)}; resume with a higher --max-cost."
                )
        self.reserved[step] = cost
        return None

    def settle(self, step: str) -> None:
        self.reserved.pop(step, None)
