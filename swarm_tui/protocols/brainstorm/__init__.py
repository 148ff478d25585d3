"""Personas diverge, each for one quality, and a synthesizer recombines their candidates onto a frontier."""

from swarm_tui.domain.protocol import Protocol
from swarm_tui.protocols.brainstorm.acts import ACT_KINDS
from swarm_tui.protocols.brainstorm.brief import Brief, compare_modes, count_calls
from swarm_tui.protocols.brainstorm.flow import brainstorm

PROTOCOL = Protocol(
    name="brainstorm",
    example='"Name a tool for dotfiles"',
    version=1,
    summary="Personas pull in different directions, and their best ideas are crossed into a short list.",
    options=Brief,
    flow=brainstorm,
    calls=count_calls,
    explores=False,
    act_kinds=ACT_KINDS,
    preflight=compare_modes,
)
