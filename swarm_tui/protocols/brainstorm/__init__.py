"""Personas diverge, each for one quality, and a synthesizer recombines their candidates onto a frontier."""

from swarm_tui.kit import Protocol
from swarm_tui.protocols.brainstorm.acts import ACT_KINDS
from swarm_tui.protocols.brainstorm.flow import brainstorm
from swarm_tui.protocols.brainstorm.options import BrainstormOptions, compare_modes, count_calls, nodes_used

PROTOCOL = Protocol(
    name="brainstorm",
    example='"Name a tool for dotfiles"',
    version=2,
    summary="Personas pull in different directions, and their best ideas are crossed into a short list.",
    options=BrainstormOptions,
    flow=brainstorm,
    calls=count_calls,
    explores=False,
    act_kinds=ACT_KINDS,
    nodes_used=nodes_used,
    preflight=compare_modes,
)
