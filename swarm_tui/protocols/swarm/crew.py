"""Which nodes a persona runs on, and where a seat's retries go."""

from collections.abc import Sequence

from swarm_tui.kit import Answer, NodeInfo, Seat, Setup
from swarm_tui.protocols.swarm.domains import GROUPS, MAKER, REVIEW, REVISE, SENIOR, SYNTHESIS

_HIGH_STAKES = (SYNTHESIS, REVISE, REVIEW, SENIOR)


def pool_of(setup: Setup) -> list[NodeInfo]:
    """A premium lead works as well as leads, even where it was not seated."""
    also = [setup.lead] if setup.lead.premium and setup.lead not in setup.nodes else []
    return [*setup.nodes, *also]


def seats_for(
    pool: Sequence[NodeInfo], role: str, persona: str, width: int, turn: int, critical: bool
) -> list[Seat]:
    """The senior reviewer works alone, as does the maker of a task that is not critical."""
    if role == SENIOR or (role == MAKER and not critical):
        width = 1
    if role in GROUPS:
        turn += GROUPS.index(role)
    names: dict[str, str] = {}
    for node in pool:  # the lead's steps stand beside theirs
        names[node.name] = Seat.id_for(node.name, {"merge", "select", *names.values()})
    nodes = _choose_nodes(pool, width, turn, critical or role in _HIGH_STAKES)
    return [
        Seat(id=f"{role}-{names[node.name]}", node=node.name, title=persona, by_node=True) for node in nodes
    ]


def _choose_nodes(pool: Sequence[NodeInfo], width: int, turn: int, high_stakes: bool) -> list[NodeInfo]:
    """Different families first. `turn` rotates the pool, so that every node gets its share of the work."""
    start = turn % len(pool)
    rotated = [*pool[start:], *pool[:start]]
    chosen = [node for node in rotated if node.premium and high_stakes][:1]
    for node in rotated:
        if all(node.family != other.family for other in chosen):
            chosen.append(node)
    chosen += [node for node in rotated if node not in chosen]
    return [node for node in pool if node in chosen[:width]]


def free_nodes(pool: Sequence[NodeInfo], seats: Sequence[Seat], answered: Sequence[Answer[str]]) -> list[str]:
    """One node of each family that no seat of the group holds."""
    seated = {seat.node for seat in seats}
    held = {node.family for node in pool if node.name in seated} | {answer.family for answer in answered}
    free: dict[str, str] = {}
    for node in pool:
        if node.family not in held:
            free.setdefault(node.family, node.name)
    return list(free.values())
