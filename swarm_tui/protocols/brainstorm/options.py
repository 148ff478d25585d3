"""A brainstorm's options, and what they cost."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from swarm_tui.kit import Check, Flag, NodeInfo, Options, Places, Prepared, Setup

MOST_ROUNDS = 3
FEWEST_AXES, MOST_AXES = 3, 5


class BrainstormOptions(Options):
    mode: Literal["batched", "isolated"] = Field(
        "batched",
        description="batched: one call plays all the personas. isolated: each has calls of its own, "
        "which buys real independence.",
    )
    axes: int | None = Field(
        None, ge=FEWEST_AXES, le=MOST_AXES, description="3 to 5 qualities. Default: the caster's choice."
    )
    rounds: Annotated[int, Flag(short="-r")] = Field(2, ge=1, le=MOST_ROUNDS, description="1 to 3.")
    constraints: Annotated[tuple[str, ...], Flag("--constraint", label="What constrains you?")] = Field(
        (), description="Something that every candidate has to respect."
    )


def count_calls(setup: Setup, options: BrainstormOptions) -> tuple[int, int]:
    """The first round always moves the frontier, so the second is the earliest to end a run."""
    voices = (1, 1) if options.mode == "batched" else (options.axes or FEWEST_AXES, options.axes or MOST_AXES)
    once = 2 if options.constraints else 1  # the cast, and the rulings on the constraints
    return once + min(options.rounds, 2) * (voices[0] + 1), once + options.rounds * (voices[1] + 1)


def panel_nodes(nodes: Sequence[NodeInfo], lead: NodeInfo) -> list[NodeInfo]:
    """Those that play the panel in turn. The lead synthesizes, so they are of other families if any is."""
    others = [node for node in nodes if node.name != lead.name]
    return [node for node in others if node.family != lead.family] or others or [lead]


def nodes_used(nodes: Sequence[NodeInfo], lead: NodeInfo, options: BrainstormOptions) -> list[NodeInfo]:
    if options.mode == "isolated":
        return [*nodes[: options.axes or MOST_AXES], lead]
    return [*panel_nodes(nodes, lead)[: options.rounds], lead]


def compare_modes(setup: Setup, options: BrainstormOptions, _: Places) -> Prepared:
    counts = []
    for mode in ("batched", "isolated"):
        least, most = count_calls(setup, options.model_copy(update={"mode": mode}))
        counts.append(f"{least} {mode}" if least == most else f"{least} to {most} {mode}")
    return Prepared(checks=(Check(text=f"Calls by mode: {', '.join(counts)}", in_form=True),))
