"""What to try next for a step. It is a pure function of the journal, so a resume picks up mid-retry."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from swarm_tui.domain.events import Failure
from swarm_tui.domain.run import Call
from swarm_tui.domain.state import State

RETRIES = 2
_BACKOFF_SECONDS = (0.25, 1.0)
_LONGEST_WAIT_SECONDS = 20 * 60


@dataclass(frozen=True)
class Setback:
    """A failed attempt that counts."""

    node: str
    failure: Failure
    reply: str
    at: float


@dataclass(frozen=True)
class Move:
    node: str
    repairs: Setback | None = None
    not_before: float = 0.0


def next_move(state: State, call: Call, alternates: Sequence[str], used_up: Container[str]) -> Move | None:
    """None when no attempt is left. `used_up` holds the nodes that the run goes on without."""
    history = setbacks(state, call.step)
    if any(each.failure.kind == "violation" for each in history):
        return None
    skipped = state.skipped.get(call.step, frozenset())
    own = state.node_of(call.seat)
    if not call.seat.lead:
        nodes = list(dict.fromkeys((own, *(state.swaps.get(name, name) for name in alternates))))
        history = [each for each in history if each.node in nodes]
        if skipped or any(each.failure.kind == "gone" for each in history):
            return None
        return _within([node for node in nodes if node not in used_up], history)
    for node in _succession(state, own):
        usable = node not in used_up and node not in skipped
        if usable and (move := _within([node], [each for each in history if each.node == node])):
            return move
    return None


def setbacks(state: State, key: str) -> list[Setback]:
    """A cancelled attempt and a usage limit are no fault of the node's answer, and cost no retry."""
    step = state.steps.get(key)
    return [
        Setback(attempt.started.node, ended.failure, ended.reply, ended.at)
        for attempt in (step.attempts[step.reopened_at :] if step else ())
        if (ended := attempt.ended) and ended.failure and ended.failure.kind not in ("cancelled", "limit")
    ]


def decisive(history: Sequence[Setback]) -> Setback:
    """Why a step failed. A malformed reply does not turn into silence because its repair never came."""
    malformed = [each for each in history if each.failure.kind == "unparseable"]
    return (
        malformed[-1] if malformed and history[-1].failure.kind not in ("violation", "gone") else history[-1]
    )


def _succession(state: State, lead: str) -> list[str]:
    """The lead, then the nodes that follow it in the roster, each as any swap has left it."""
    roster = [node.name for node in state.start.setup.nodes]
    after = roster.index(lead) + 1 if lead in roster else 0
    others = (state.swaps.get(name, name) for name in roster[after:] + roster[:after])
    return sorted(dict.fromkeys((lead, *others)), key=lambda node: node in state.failed_leads)


def _within(nodes: Sequence[str], history: Sequence[Setback]) -> Move | None:
    broken = {each.node for each in history if each.failure.kind in ("permanent", "gone")}
    usable = [node for node in nodes if node not in broken]
    malformed = [each for each in history if each.failure.kind == "unparseable"]
    faults = len(history) - len(malformed)
    if not usable or len(malformed) > 1 or faults > RETRIES:
        return None
    if not history:
        return Move(usable[0])
    last, tried = history[-1], {each.node for each in history}
    node = next(
        (node for node in usable if node not in tried), last.node if last.node in usable else usable[0]
    )
    repairs = malformed[0] if malformed else None
    if last is repairs or node != last.node:
        return Move(node, repairs)
    wait = min(last.failure.retry_after or _BACKOFF_SECONDS[faults - 1], _LONGEST_WAIT_SECONDS)
    return Move(node, repairs, last.at + wait)
