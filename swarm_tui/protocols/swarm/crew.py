"""Which nodes a persona runs on, and where a seat's retries go."""

from collections.abc import Container, Sequence

from swarm_tui.kit import NodeInfo, Setup


def pool_of(setup: Setup) -> list[NodeInfo]:
    """A premium lead works as well as leads, even where it was not seated."""
    also = [setup.lead] if setup.lead.premium and setup.lead not in setup.nodes else []
    return [*setup.nodes, *also]


def width_of(setup: Setup, asked: int) -> int:
    return min(asked, len(pool_of(setup)))


def choose_nodes(pool: Sequence[NodeInfo], width: int, turn: int, high_stakes: bool) -> list[NodeInfo]:
    """Different families first. `turn` rotates the pool, so that every node gets its share of the work."""
    start = turn % len(pool)
    rotated = [*pool[start:], *pool[:start]]
    chosen = [node for node in rotated if node.premium and high_stakes][:1]
    for node in rotated:
        if all(node.family != other.family for other in chosen):
            chosen.append(node)
    chosen += [node for node in rotated if node not in chosen]
    return [node for node in pool if node in chosen[:width]]


def free_nodes(pool: Sequence[NodeInfo], held_families: Container[str]) -> list[str]:
    """One node of each family that no seat of the group holds."""
    free: dict[str, str] = {}
    for node in pool:
        if node.family not in held_families:
            free.setdefault(node.family, node.name)
    return list(free.values())
