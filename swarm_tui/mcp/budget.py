"""What an agent may spend: on one run, and on all the runs of this server together."""

from typing import NamedTuple

from swarm_tui.config.mcp_limits import McpLimits
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.state import State
from swarm_tui.domain.usage import dollars
from swarm_tui.mcp.arguments import LaunchArguments


class Amount(NamedTuple):
    calls: int = 0
    cost: float = 0.0

    @classmethod
    def spent_by(cls, state: State) -> "Amount":
        return cls(state.calls_toward_cap, state.tally.known_cost_usd)

    def less(self, other: "Amount") -> "Amount":
        return Amount(max(self.calls - other.calls, 0), max(round(self.cost - other.cost, 9), 0.0))


def grant(limits: McpLimits, left: Amount, asked: LaunchArguments, before: Amount) -> Amount:
    """Work out the caps for a run that has already spent `before`.

    Caps cover the whole run, including resumes.
    """
    calls = min(limits.max_calls, asked.max_calls or limits.max_calls)
    cost = min(limits.max_cost, asked.max_cost or limits.max_cost)
    if not left.calls:
        raise _used_up(f"This server's {limits.total_calls} calls are", "total_calls")
    if limits.total_cost and not left.cost:
        raise _used_up(f"This server's {dollars(limits.total_cost)} is", "total_cost")
    if before.calls >= calls:
        raise _at_cap(f"{before.calls} calls", "max_calls", calls < limits.max_calls)
    if before.cost and before.cost >= cost:
        raise _at_cap(dollars(before.cost), "max_cost", cost < limits.max_cost)
    return Amount(min(calls, before.calls + left.calls), min(cost, before.cost + left.cost))


def _used_up(what: str, key: str) -> Refused:
    return Refused(f"{what} spent, or set aside for live runs; only the user can raise {key} under [mcp].")


def _at_cap(spent: str, key: str, was_lowered: bool) -> Refused:
    cure = (
        f"give a higher {key}" if was_lowered else "only the user can take it further, with swarm-tui resume"
    )
    return Refused(f"The run has used {spent}, which is all that {key} allows; {cure}.")
